package grader;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Turns an exception into plain data, with a stack trace of only the student's own lines. */
final class Failures {
    private static final int MAX_FRAMES = 6;
    private static final int MAX_TEXT_LENGTH = 1000;

    private Failures() {}

    static Map<String, Object> describe(Throwable error, Calls calls, boolean belowZero) {
        String text = error.getMessage() == null ? "" : error.getMessage();
        String type = error.getClass().getSimpleName();
        return Map.of(
                "type", error instanceof Calls.Mismatch ? "TypeError" : type,
                "base", base(error, text),
                "text", text.substring(0, Math.min(text.length(), MAX_TEXT_LENGTH)),
                "frames", frames(error, calls),
                "below_zero", belowZero && error instanceof StackOverflowError);
    }

    /** Returns the exception that the same mistake raises in Python, which suites expect. */
    private static String base(Throwable error, String text) {
        if (error instanceof StackOverflowError) {
            return "RecursionError";
        }
        if (error instanceof IndexOutOfBoundsException) {
            // Python counts a negative index from the end, so there only a dictionary would fail.
            return text.startsWith("Index -") ? "KeyError" : "IndexError";
        }
        if (error instanceof NullPointerException
                || error instanceof ClassCastException
                || error instanceof Calls.Mismatch) {
            return "TypeError";
        }
        if (error instanceof IllegalArgumentException
                || error instanceof java.util.NoSuchElementException) {
            return "ValueError";
        }
        if (error instanceof ArithmeticException) {
            return text.contains("zero") ? "ZeroDivisionError" : "ArithmeticError";
        }
        if (error instanceof UnsupportedOperationException) {
            return "NotImplementedError";
        }
        if (error instanceof AssertionError) {
            return "AssertionError";
        }
        return error instanceof java.io.IOException ? "OSError" : "RuntimeError";
    }

    /**
     * Returns the student's part of the stack trace, with the innermost call last.
     *
     * <p>Each row has a file, a line, a method, and the number of repeated calls left out after it.
     */
    static List<List<Object>> frames(Throwable error, Calls calls) {
        List<List<Object>> rows = new ArrayList<>();
        for (StackTraceElement step : error.getStackTrace()) {
            if (calls.owns(step.getClassName()) && Compiler.isStudents(step.getFileName())) {
                List<Object> place = List.of(step.getFileName(), step.getLineNumber());
                if (!rows.isEmpty() && rows.get(0).subList(0, 2).equals(place)) {
                    rows.get(0).set(3, (Integer) rows.get(0).get(3) + 1);
                } else if (rows.size() < MAX_FRAMES) {
                    rows.add(0, Arrays.asList(place.get(0), place.get(1), step.getMethodName(), 0));
                }
            }
        }
        return rows;
    }
}
