package grader;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Map;

/** Puts the exercise's files in the scratch folder. */
final class Data {
    private Data() {}

    /** Gives the message that says how it went. */
    static Object[] write(Map<?, ?> files) {
        for (Map.Entry<?, ?> each : files.entrySet()) {
            File file = new File((String) each.getKey()).getAbsoluteFile();
            file.getParentFile().mkdirs();
            try (FileOutputStream stream = new FileOutputStream(file)) {
                stream.write(HexFormat.of().parseHex((String) each.getValue()));
            } catch (IOException error) {
                return new Object[] {"no-room", error.getMessage()};
            }
        }
        return new Object[] {"unpacked"};
    }
}
