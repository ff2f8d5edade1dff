package grader;

import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** Keeps the start and the end of what a submission prints. It never fills up or closes. */
final class Capture extends OutputStream {
    private static final String GAP = "\n[... output left out ...]\n";
    private final byte[] kept;
    private final int half;
    private int size;
    private boolean isCut;

    Capture(int cap) {
        half = Math.max(cap / 2, 1);
        kept = new byte[4 * half];
    }

    @Override
    public synchronized void write(int value) {
        if (size == kept.length) {
            trim();
        }
        kept[size++] = (byte) value;
    }

    @Override
    public synchronized void write(byte[] data, int start, int length) {
        int done = 0;
        while (done < length) {
            if (size == kept.length) {
                trim();
            }
            int part = Math.min(length - done, kept.length - size);
            System.arraycopy(data, start + done, kept, size, part);
            done += part;
            size += part;
        }
    }

    /** Drops the middle of the buffer. */
    private void trim() {
        System.arraycopy(kept, size - half, kept, half, half);
        size = 2 * half;
        isCut = true;
    }

    /** Returns the text written since the last call, and empties the buffer. */
    synchronized String take() {
        if (size > 2 * half) {
            trim();
        }
        String text = isCut ? text(0, half) + GAP + text(half, size) : text(0, size);
        size = 0;
        isCut = false;
        return text;
    }

    private String text(int start, int end) {
        return new String(kept, start, end - start, StandardCharsets.UTF_8);
    }
}
