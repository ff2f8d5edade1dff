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

/** Exchanges messages with the judge, over the process's original standard input and output. */
final class Channel {
    private static final String NULL_DEVICE = System.getProperty("grader.null");
    /** These streams are kept, because garbage collection would close their descriptors. */
    private final List<Object> replacements = new ArrayList<>();
    private final BufferedReader reader;
    private final OutputStream writer;

    Channel() throws IOException, ReflectiveOperationException {
        FileInputStream empty = new FileInputStream(NULL_DEVICE);
        FileOutputStream sink = new FileOutputStream(NULL_DEVICE);
        replacements.addAll(List.of(empty, sink));
        FileInputStream in = new FileInputStream(takeOver(FileDescriptor.in, empty.getFD()));
        reader = new BufferedReader(new InputStreamReader(in, StandardCharsets.ISO_8859_1));
        writer = new FileOutputStream(takeOver(FileDescriptor.out, sink.getFD()));
    }

    /**
     * Points a standard descriptor at `replacement`, and returns a new one for its old target.
     *
     * <p>Some programs open FileDescriptor.out themselves. That output must not reach the judge.
     */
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

    /** Returns the judge's next message. Ends the process if the judge has closed the pipe. */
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
