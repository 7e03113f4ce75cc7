package io.melisma.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.melisma.testing.Cases;
import io.melisma.testing.Golden;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The manual's pictures are held to the golden files, and so by {@link GoldenTest} to the real topologies. */
class TopologyPictureTest {
    private static final String DRAWN_NODE = "([\\w-]+)(\\(\\[\\1]\\)|\\[\\(\\1\\)])?";

    @Test
    void eachPictureHasTheNodesEdgesAndStoresOfItsTopology() throws IOException {
        String page = Files.readString(Cases.ROOT.resolve("docs/architecture.md"));

        List<MatchResult> pictures = find("(?ms)^```mermaid\nflowchart \\w+\n +%% golden/(\\S+)\n(.*?)^```$", page);

        assertThat(pictures).isNotEmpty().hasSameSizeAs(find("```mermaid", page));
        for (MatchResult picture : pictures) {
            assertThat(drawn(picture.group(2)))
                    .as("the picture of %s in docs/architecture.md", picture.group(1))
                    .containsExactlyInAnyOrderElementsOf(described(Files.readString(Golden.file(picture.group(1)))));
        }
    }

    /** Each line joins two nodes, and a topic or a store has its shape at least once. */
    private static Set<String> drawn(String picture) {
        Set<String> facts = new TreeSet<>();
        // A store may have the name of a stage, which Mermaid would draw as one node.
        for (String line : picture.replace("-store", "").lines().toList()) {
            for (MatchResult node : find("(?<= )(?=\\w)" + DRAWN_NODE, line)) {
                if (node.group(2) != null) {
                    facts.add((node.group(2).startsWith("(") ? "topic " : "store ") + node.group(1));
                }
            }
            facts.add(line.strip().replaceAll(DRAWN_NODE, "$1"));
        }
        return facts;
    }

    private static Set<String> described(String topology) {
        Set<String> facts = new TreeSet<>();
        for (MatchResult topic : find("(?:Source|Sink): (\\S+)", topology)) {
            facts.add("topic " + topic.group(1));
        }
        for (MatchResult node : find("(?:Source|Processor): (\\S+) .*\n +--> (.*)", topology)) {
            names(node.group(2)).forEach(next -> facts.add(node.group(1) + " --> " + next));
        }
        for (MatchResult node : find("Processor: (\\S+) \\(stores: \\[(.*)]\\)", topology)) {
            for (String store : names(node.group(2))) {
                facts.add("store " + store);
                facts.add(node.group(1) + " -.- " + store);
            }
        }
        return facts;
    }

    private static List<String> names(String list) {
        return find("[\\w-]+", list).stream().map(MatchResult::group).toList();
    }

    private static List<MatchResult> find(String regex, String text) {
        return Pattern.compile(regex).matcher(text).results().toList();
    }
}
