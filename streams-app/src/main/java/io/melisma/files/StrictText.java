package io.melisma.files;

import io.melisma.error.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/**
 * Decodes UTF-8, or UTF-16 by its mark, and never replaces a byte. It counts lines as it decodes, because the JDK's
 * reader fails for a whole buffer and cannot say where.
 */
final class StrictText extends Reader {
    private static final int BUFFER = 16_384;

    private final BOMInputStream in;
    private final String name;
    private final CharsetDecoder decoder;
    private final ByteBuffer bytes = ByteBuffer.allocate(BUFFER).flip();
    private final CharBuffer chars = CharBuffer.allocate(BUFFER).flip();
    private long line = 1;
    private long decoded;
    private char previous;
    private boolean ended;

    StrictText(InputStream content, String name) throws IOException {
        this.in = BOMInputStream.builder()
                .setInputStream(content)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        this.name = name;
        this.decoder = (in.hasBOM() ? Charset.forName(in.getBOMCharsetName()) : StandardCharsets.UTF_8).newDecoder();
    }

    @Override
    public int read(char[] target, int offset, int length) {
        while (!chars.hasRemaining() && !ended) {
            refill();
        }
        if (!chars.hasRemaining()) {
            return -1;
        }
        int count = Math.min(length, chars.remaining());
        chars.get(target, offset, count);
        return count;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    private void refill() {
        try {
            bytes.compact();
            int count = in.read(bytes.array(), bytes.position(), bytes.remaining());
            ended = count < 0;
            bytes.limit(bytes.position() + Math.max(count, 0)).position(0);
        } catch (IOException e) {
            throw InputFile.unreadable(name + ":" + line, e);
        }
        CoderResult result = decoder.decode(bytes, chars.clear(), ended);
        chars.flip();
        countLines();
        if (result.isError()) {
            throw notText("the byte 0x%02X is not valid %s".formatted(bytes.get(), decoder.charset()), "WINDOWS-1252");
        }
    }

    private void countLines() {
        for (int i = 0; i < chars.limit(); i++) {
            char next = chars.get(i);
            if (next == '\r' || (next == '\n' && previous != '\r')) {
                line++;
            } else if (next == 0 && decoded + i < 2) {
                // UTF-16 without its mark can be valid UTF-8.
                throw notText("it has a zero byte at its start, so it is not UTF-8 text", "UTF-16LE");
            }
            previous = next;
        }
        decoded += chars.limit();
    }

    private Failure notText(String problem, String likelyEncoding) {
        return new Failure(
                "invalid_text",
                "%s:%d: %s. Convert the file, for example with `iconv -f %s -t UTF-8`."
                        .formatted(name, line, problem, likelyEncoding));
    }
}
