package grader;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A minimal JSON reader and writer, since the JDK has none. It reads only the judge's text. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    static Object read(String text) {
        return new Json(text).value();
    }

    private Object value() {
        char first = text.charAt(at++);
        if (first == '"') {
            return string();
        }
        if (first == '[') {
            List<Object> items = new ArrayList<>();
            while (hasNext(']')) {
                items.add(value());
            }
            return items;
        }
        if (first == '{') {
            Map<Object, Object> pairs = new LinkedHashMap<>();
            while (hasNext('}')) {
                Object key = value();
                at++;
                pairs.put(key, value());
            }
            return pairs;
        }
        int start = at - 1;
        while (",]}".indexOf(text.charAt(at)) < 0) {
            at++;
        }
        return word(text.substring(start, at));
    }

    /** Skips a comma or the closing bracket, and returns whether another item follows. */
    private boolean hasNext(char end) {
        char next = text.charAt(at);
        if (next == ',' || next == end) {
            at++;
        }
        return next != end;
    }

    private static Object word(String word) {
        if (word.equals("null")) {
            return null;
        }
        if (word.equals("true") || word.equals("false")) {
            return Boolean.valueOf(word);
        }
        if (word.contains(".") || word.contains("e")) {
            return Double.valueOf(word);
        }
        return Long.valueOf(word);
    }

    private String string() {
        StringBuilder out = new StringBuilder();
        for (char next = text.charAt(at++); next != '"'; next = text.charAt(at++)) {
            if (next != '\\') {
                out.append(next);
            } else if ((next = text.charAt(at++)) == 'u') {
                out.append((char) Integer.parseInt(text, at, at + 4, 16));
                at += 4;
            } else {
                int known = "bfnrt".indexOf(next);
                out.append(known < 0 ? next : "\b\f\n\r\t".charAt(known));
            }
        }
        return out.toString();
    }

    static void write(Object value, StringBuilder out) {
        if (value instanceof String text) {
            writeString(text, out);
        } else if (value instanceof List<?> items) {
            out.append('[');
            for (int n = 0; n < items.size(); n++) {
                write(items.get(n), out.append(n > 0 ? "," : ""));
            }
            out.append(']');
        } else if (value instanceof Map<?, ?> pairs) {
            String gap = "";
            out.append('{');
            for (Map.Entry<?, ?> pair : pairs.entrySet()) {
                write(pair.getKey(), out.append(gap));
                write(pair.getValue(), out.append(':'));
                gap = ",";
            }
            out.append('}');
        } else {
            out.append(value);
        }
    }

    private static void writeString(String text, StringBuilder out) {
        out.append('"');
        for (char each : text.toCharArray()) {
            if (each < ' ' || each > '~' || each == '"' || each == '\\') {
                out.append("\\u").append(Integer.toHexString(0x10000 | each), 1, 5);
            } else {
                out.append(each);
            }
        }
        out.append('"');
    }
}
