package grader;

import java.lang.reflect.Array;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** Packs and unpacks the values of one message. See docs/protocol.md. */
final class Wire {
    private static final int MAX_DEPTH = 400;

    /** A reference to one of the test's objects. Java code can only call it. */
    static final class Handle {
        final Object number;

        Handle(Object number) {
            this.number = number;
        }
    }

    static final class TooDeep extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** The message's mutable containers, in the order in which they were unpacked. */
    final List<Object> containers = new ArrayList<>();

    /** Returns the value for JSON data. A tuple or a set becomes a list, for `Conversion`. */
    Object unpack(Object data) {
        if (data instanceof List<?> items) {
            return fill(noted(new ArrayList<>()), items);
        }
        if (!(data instanceof Map<?, ?> tagged)) {
            return data;
        }
        Map.Entry<?, ?> only = tagged.entrySet().iterator().next();
        Object body = only.getValue();
        return switch ((String) only.getKey()) {
            case "same" -> containers.get(((Long) body).intValue());
            case "tuple", "frozenset" -> fill(new ArrayList<>(), (List<?>) body);
            case "int" -> new BigInteger(((String) body).replace("0x", ""), 16);
            case "float" -> Double.valueOf(
                    ((String) body).replace("inf", "Infinity").replace("nan", "NaN"));
            case "dict" -> pairs((List<?>) body);
            case "box" -> box((List<?>) ((List<?>) body).get(0), (List<?>) ((List<?>) body).get(1));
            case "object" -> new Handle(((List<?>) body).get(0));
            default -> throw new Calls.Mismatch("Java has no such value: " + only.getKey());
        };
    }

    private Object box(List<?> header, List<?> items) {
        boolean isMap = List.of("dict", "Counter", "OrderedDict").contains(header.get(0));
        return isMap ? pairs(items) : fill(noted(new ArrayList<>()), items);
    }

    private Object pairs(List<?> items) {
        Map<Object, Object> map = noted(new LinkedHashMap<>());
        for (int n = 0; n < items.size(); n += 2) {
            map.put(unpack(items.get(n)), unpack(items.get(n + 1)));
        }
        return map;
    }

    private <T> T noted(T container) {
        containers.add(container);
        return container;
    }

    List<Object> fill(List<Object> values, List<?> items) {
        for (Object item : items) {
            values.add(unpack(item));
        }
        return values;
    }

    static Object pack(Object value) {
        return pack(value, 0);
    }

    private static Object pack(Object value, int depth) {
        if (depth > MAX_DEPTH) {
            throw new TooDeep();
        }
        if (value == null || value instanceof Boolean || value instanceof String) {
            return value;
        }
        if (value instanceof Character || value instanceof CharSequence || value instanceof Enum) {
            return value.toString();
        }
        if (value instanceof Number number) {
            return packNumber(number);
        }
        if (value instanceof Optional<?> optional) {
            return pack(optional.orElse(null), depth);
        }
        if (value instanceof OptionalInt optional) {
            return optional.isPresent() ? (Object) optional.getAsInt() : null;
        }
        if (value instanceof Map) {
            return Map.of("dict", contents(value, depth + 2));
        }
        if (value instanceof Set) {
            return Map.of("box", List.of(List.of("set"), contents(value, depth + 2)));
        }
        if (value instanceof Collection || value.getClass().isArray()) {
            return contents(value, depth + 1);
        }
        Object opaque = Map.of("new-class", List.of(0, "Object", "java", ""));
        return Map.of("object", List.of(System.identityHashCode(value), opaque));
    }

    private static Object packNumber(Number number) {
        if (number instanceof BigInteger big) {
            return Map.of("int", big.toString(16));
        }
        if (number instanceof Integer || number instanceof Long || number instanceof Short) {
            return number;
        }
        double real = number.doubleValue();
        return Double.isFinite(real) ? (Object) real : Map.of("float", Double.toString(real));
    }

    /** Returns a container's items as JSON data. A map's keys and values alternate. */
    static List<Object> contents(Object container, int depth) {
        List<Object> items = new ArrayList<>();
        if (container instanceof Map<?, ?> map) {
            for (Map.Entry<?, ?> pair : map.entrySet()) {
                items.addAll(Arrays.asList(pair.getKey(), pair.getValue()));
            }
        } else if (container instanceof Collection<?> collection) {
            items.addAll(collection);
        } else {
            for (int n = 0; n < Array.getLength(container); n++) {
                items.add(Array.get(container, n));
            }
        }
        for (int n = 0; n < items.size(); n++) {
            items.set(n, pack(items.get(n), depth));
        }
        return items;
    }
}
