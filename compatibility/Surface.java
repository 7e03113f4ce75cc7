import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;

/**
 * Prints, one a line, what a caller can rely on: the commands of the main class, which is the argument, and the
 * signatures of the classes that standard input names.
 */
public final class Surface {
    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        Class<?> main = Class.forName(args[0]);
        System.out.println("main " + main.getMethod("main", String[].class));
        // No command is run, so it needs none of what its constructor asks for.
        Constructor<?> constructor = main.getDeclaredConstructors()[0];
        constructor.setAccessible(true);
        command(new CommandLine(constructor.newInstance(new Object[constructor.getParameterCount()])).getCommandSpec());
        for (String name : new String(System.in.readAllBytes()).lines().toList()) {
            Class<?> type = Class.forName(name, false, main.getClassLoader());
            if (visible(type)) {
                members(type).forEach(member -> System.out.println("java " + name + ": " + member));
            }
        }
    }

    private static void command(CommandSpec spec) {
        String command = "command " + spec.qualifiedName();
        List<String> required = new ArrayList<>();
        spec.options().forEach(option -> {
            Stream.of(option.names()).forEach(name -> argument(command + " " + name, option));
            if (option.required()) {
                required.add(option.longestName());
            }
        });
        spec.positionalParameters().forEach(parameter -> {
            argument(command + " #" + parameter.index(), parameter);
            if (parameter.required()) {
                required.add("#" + parameter.index());
            }
        });
        System.out.println(command + " requires " + required.stream().sorted().toList());
        spec.subcommands().values().forEach(sub -> command(sub.getCommandSpec()));
    }

    private static void argument(String name, ArgSpec argument) {
        System.out.println(name + (argument.isOption() && argument.arity().max() > 0 ? " VALUE" : ""));
        if (argument.completionCandidates() != null) {
            argument.completionCandidates().forEach(choice -> System.out.println(name + " = " + choice));
        }
    }

    private static boolean visible(Class<?> type) {
        return type == null || (offered(type.getModifiers()) && visible(type.getEnclosingClass()));
    }

    private static boolean offered(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    /** Inherited members count as the class's own, so that one may move up to a parent. */
    private static List<String> members(Class<?> type) {
        List<String> members = new ArrayList<>();
        members.add(type.isInterface() ? "interface" : type.isEnum() ? "enum" : "class");
        List<Class<?>> family = family(type).distinct().toList();
        for (Class<?> each : family) {
            if (each != type && visible(each) && !List.of(Object.class, Record.class).contains(each)) {
                members.add("is a " + each.getName());
            }
            if (!each.getName().startsWith("io.melisma.")) {
                continue;
            }
            for (Field field : each.getDeclaredFields()) {
                if (offered(field.getModifiers())) {
                    members.add(modifiers(field.getModifiers()) + name(field.getGenericType()) + " " + field.getName());
                }
            }
            for (Method method : each.getDeclaredMethods()) {
                if (offered(method.getModifiers()) && !method.isSynthetic() && !ofObject(method)) {
                    String result = name(method.getGenericReturnType());
                    members.add(modifiers(method.getModifiers()) + result + " " + method.getName() + call(method));
                }
            }
        }
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            if (offered(constructor.getModifiers())) {
                members.add(modifiers(constructor.getModifiers()) + "new" + call(constructor));
            }
        }
        boolean constructible = Stream.of(type.getDeclaredConstructors()).anyMatch(c -> offered(c.getModifiers()));
        if (!Modifier.isFinal(type.getModifiers()) && !type.isSealed() && (type.isInterface() || constructible)) {
            // One more abstract method would break every class of a user's that implements this one.
            members.add("can be extended by writing "
                    + Stream.of(type.getMethods())
                            .filter(method -> Modifier.isAbstract(method.getModifiers()))
                            .map(Method::getName)
                            .sorted()
                            .toList());
        }
        return members;
    }

    private static Stream<Class<?>> family(Class<?> type) {
        Stream<Class<?>> parents = Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
        return Stream.concat(Stream.of(type), parents.flatMap(Surface::family));
    }

    private static boolean ofObject(Method method) {
        return List.of("equals(Object)", "hashCode()", "toString()").contains(method.getName() + call(method));
    }

    private static String modifiers(int all) {
        return (Modifier.isProtected(all) ? "protected " : "") + (Modifier.isStatic(all) ? "static " : "");
    }

    private static String call(Executable executable) {
        String parameters = names(executable.getGenericParameterTypes());
        String thrown = names(executable.getGenericExceptionTypes());
        return "(" + (executable.isVarArgs() ? parameters.replaceFirst("\\[]$", "...") : parameters) + ")"
                + (thrown.isEmpty() ? "" : " throws " + thrown);
    }

    private static String names(Type[] types) {
        return Stream.of(types).map(Surface::name).collect(Collectors.joining(", "));
    }

    private static String name(Type type) {
        return type.getTypeName().replaceAll("\\b(java\\.(lang|util)|io\\.melisma)\\.", "");
    }
}
