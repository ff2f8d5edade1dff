package grader;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Messages to and from the judge. They arrive as standard input and output. */
final class Channel {
    private static final String NOTHING = System.getProperty("grader.null");
    /** Held, because a stream that is collected closes its descriptor. */
    private final List<Object> replacements = new ArrayList<>();
    private final BufferedReader reader;
    private final OutputStream writer;

    Channel() throws IOException, ReflectiveOperationException {
        FileInputStream empty = new FileInputStream(NOTHING);
        FileOutputStream sink = new FileOutputStream(NOTHING);
        replacements.addAll(List.of(empty, sink));
        FileInputStream in = new FileInputStream(takeOver(FileDescriptor.in, empty.getFD()));
        reader = new BufferedReader(new InputStreamReader(in, StandardCharsets.ISO_8859_1));
        writer = new FileOutputStream(takeOver(FileDescriptor.out, sink.getFD()));
    }

    /** Some programs open FileDescriptor.out themselves. That must not reach the channel. */
    private static FileDescriptor takeOver(FileDescriptor standard, FileDescriptor replacement)
            throws ReflectiveOperationException {
        FileDescriptor own = new FileDescriptor();
        for (String name : List.of("fd", "handle")) {
            Field field = FileDescriptor.class.getDeclaredField(name);
            field.setAccessible(true);
            field.set(own, field.get(standard));
            field.set(standard, field.get(replacement));
        }
        return own;
    }

    synchronized void send(Object... message) {
        StringBuilder line = new StringBuilder();
        Json.write(Arrays.asList(message), line);
        try {
            writer.write(line.append('\n').toString().getBytes(StandardCharsets.ISO_8859_1));
        } catch (IOException hungUp) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** It ends the process when the judge hangs up. */
    List<?> receive() {
        String line;
        try {
            line = reader.readLine();
        } catch (IOException hungUp) {
            line = null;
        }
        if (line == null) {
            Runtime.getRuntime().halt(0);
        }
        return (List<?>) Json.read(line);
    }
}
