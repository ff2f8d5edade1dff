package grader;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;

/** Converts a value from a test to the type of the student's parameter. */
final class Conversion {
    private final Host host;

    Conversion(Host host) {
        this.host = host;
    }

    Object convert(Object value, Type type) throws ReflectiveOperationException {
        Class<?> kind = rawClass(type);
        if (value == null && !kind.isPrimitive()) {
            return null;
        }
        if (value instanceof Wire.Handle handle && kind.isInterface()) {
            Class<?>[] kinds = {kind};
            return Proxy.newProxyInstance(kind.getClassLoader(), kinds, new Callback(handle, type));
        }
        if (kind.getClassLoader() != null && !kind.isArray()) {
            return node(value, kind);
        }
        if (value instanceof List<?> items) {
            return sequence(items, type, kind);
        }
        if (value instanceof Map<?, ?> pairs && kind.isInstance(value)) {
            Map<Object, Object> map = new LinkedHashMap<>();
            for (Map.Entry<?, ?> pair : pairs.entrySet()) {
                Object key = convert(pair.getKey(), argument(type, 0));
                map.put(key, convert(pair.getValue(), argument(type, 1)));
            }
            return map;
        }
        Object scalar = value instanceof Number number ? number(number, kind) : other(value, kind);
        if (scalar == null) {
            throw new Calls.Mismatch("an argument does not fit the type " + kind.getSimpleName());
        }
        return scalar;
    }

    private static Object number(Number number, Class<?> kind) {
        boolean isLong = number instanceof Long;
        boolean isInt = isLong && number.intValue() == number.longValue();
        if (kind == double.class || kind == Double.class) {
            return number.doubleValue();
        }
        if (kind == BigInteger.class && isLong) {
            return BigInteger.valueOf(number.longValue());
        }
        if (isInt && (kind == int.class || kind.isAssignableFrom(Integer.class))) {
            return number.intValue();
        }
        return (isLong && kind == long.class) || kind.isInstance(number) ? number : null;
    }

    private static Object other(Object value, Class<?> kind) {
        if (value instanceof String text && kind == char[].class) {
            return text.toCharArray();
        }
        if (value instanceof String text && (kind == char.class || kind == Character.class)) {
            return text.length() == 1 ? (Object) text.charAt(0) : null;
        }
        boolean isTruth = value instanceof Boolean && kind == boolean.class;
        return isTruth || kind.isInstance(value) ? value : null;
    }

    private Object sequence(List<?> items, Type type, Class<?> kind)
            throws ReflectiveOperationException {
        if (kind.isArray()) {
            Object array = Array.newInstance(kind.getComponentType(), items.size());
            for (int n = 0; n < items.size(); n++) {
                Array.set(array, n, convert(items.get(n), itemType(type)));
            }
            return array;
        }
        List<Collection<Object>> empties =
                List.of(new ArrayList<>(), new LinkedList<>(), new LinkedHashSet<>());
        for (Collection<Object> collection : empties) {
            if (kind.isInstance(collection)) {
                for (Object item : items) {
                    collection.add(convert(item, itemType(type)));
                }
                return collection;
            }
        }
        throw new Calls.Mismatch("a list does not fit the type " + kind.getSimpleName());
    }

    /**
     * Builds a node of the student's own tree class.
     *
     * <p>A list goes in the first field that holds children. A leaf's value goes in the first other
     * field.
     */
    private Object node(Object value, Class<?> kind) throws ReflectiveOperationException {
        List<Field> fields = new ArrayList<>();
        List<Object> values = new ArrayList<>();
        boolean isPlaced = false;
        for (Field field : kind.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers())) {
                Type type = field.getGenericType();
                boolean isChildren = itemType(type) == kind;
                boolean takesIt = !isPlaced && isChildren == value instanceof List;
                Object blank = isChildren ? convert(List.of(), type) : zero(field.getType());
                fields.add(field);
                values.add(takesIt ? convert(value, type) : blank);
                isPlaced |= takesIt;
            }
        }
        if (!isPlaced || kind.isInterface()) {
            throw new Calls.Mismatch("a tree does not fit the type " + kind.getSimpleName());
        }
        return construct(kind, fields, values);
    }

    private static Object construct(Class<?> kind, List<Field> fields, List<Object> values)
            throws ReflectiveOperationException {
        if (kind.isRecord()) {
            Class<?>[] types = new Class<?>[fields.size()];
            for (int n = 0; n < types.length; n++) {
                types[n] = fields.get(n).getType();
            }
            Constructor<?> constructor = kind.getDeclaredConstructor(types);
            constructor.setAccessible(true);
            return constructor.newInstance(values.toArray());
        }
        Object node = sun.reflect.ReflectionFactory.getReflectionFactory()
                .newConstructorForSerialization(kind, Object.class.getConstructor()).newInstance();
        for (int n = 0; n < fields.size(); n++) {
            fields.get(n).setAccessible(true);
            fields.get(n).set(node, values.get(n));
        }
        return node;
    }

    private static Object zero(Class<?> kind) {
        return Array.get(Array.newInstance(kind, 1), 0);
    }

    private static Class<?> rawClass(Type type) {
        if (type instanceof GenericArrayType array) {
            return rawClass(array.getGenericComponentType()).arrayType();
        }
        Type raw = type instanceof ParameterizedType generic ? generic.getRawType() : type;
        return raw instanceof Class<?> kind ? kind : Object.class;
    }

    private static Type itemType(Type type) {
        if (type instanceof GenericArrayType array) {
            return array.getGenericComponentType();
        }
        return rawClass(type).isArray() ? rawClass(type).getComponentType() : argument(type, 0);
    }

    /** Returns a generic type's argument, or Object. A negative position counts from the end. */
    private static Type argument(Type type, int position) {
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            return arguments[Math.floorMod(position, arguments.length)];
        }
        return Object.class;
    }

    /** Makes a test's function act as any Java interface that has one abstract method. */
    private final class Callback implements InvocationHandler {
        private final Wire.Handle handle;
        private final Type type;

        Callback(Wire.Handle handle, Type type) {
            this.handle = handle;
            this.type = type;
        }

        @Override
        public Object invoke(Object proxy, Method method, Object[] args) throws Throwable {
            if (method.isDefault()) {
                return InvocationHandler.invokeDefault(proxy, method, args);
            }
            if (method.getDeclaringClass() == Object.class) {
                return method.getName().equals("equals") ? proxy == args[0] : method.invoke(this);
            }
            Object value = host.callBack(handle, args == null ? new Object[0] : args);
            Type result = method.getGenericReturnType();
            if (result == void.class) {
                return null;
            }
            return convert(value, result instanceof Class ? result : argument(type, -1));
        }
    }
}
