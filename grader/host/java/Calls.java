package grader;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A submission's classes, and the methods in them that answer to a name. */
final class Calls extends ClassLoader {
    /** No method takes these arguments. */
    static final class Mismatch extends RuntimeException {
        private static final long serialVersionUID = 1;

        Mismatch(String why) {
            super(why);
        }
    }

    private final Map<?, ?> compiled;
    private final Map<String, List<Method>> methods = new HashMap<>();
    private final Map<Class<?>, Object> instances = new HashMap<>();
    private Throwable brokenStart;

    /** Where several classes have a method, the first of `compiled` counts. */
    Calls(Map<?, ?> compiled) throws ClassNotFoundException {
        super(getPlatformClassLoader());
        this.compiled = compiled;
        for (Object name : compiled.keySet()) {
            for (Method method : loadClass((String) name).getDeclaredMethods()) {
                if (!method.isSynthetic() && !Modifier.isAbstract(method.getModifiers())) {
                    methods.putIfAbsent(snakeCase(method.getName()), new ArrayList<>());
                    methods.get(snakeCase(method.getName())).add(method);
                }
            }
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (!compiled.containsKey(name)) {
            throw new ClassNotFoundException(name);
        }
        byte[] code = Base64.getDecoder().decode((String) compiled.get(name));
        return defineClass(name, code, 0, code.length);
    }

    /** The name that the suite knows a method by. `course/java.py` does the same. */
    private static String snakeCase(String name) {
        StringBuilder out = new StringBuilder();
        for (char letter : name.toCharArray()) {
            boolean startsWord = letter >= 'A' && letter <= 'Z' && out.length() > 0;
            out.append(startsWord ? "_" : "").append(Character.toLowerCase(letter));
        }
        return out.toString();
    }

    List<String> names() {
        return new ArrayList<>(methods.keySet());
    }

    boolean owns(String className) {
        return compiled.containsKey(className);
    }

    /** Replaces each of `args` with what the method was given, so that changes can be seen. */
    Method choose(String name, List<Object> args, Conversion conversion) throws Throwable {
        Mismatch mismatch = new Mismatch("no such method has " + args.size() + " parameters");
        for (Method method : methods.getOrDefault(name, List.of())) {
            if (method.getParameterCount() == args.size()) {
                try {
                    List<Object> converted = new ArrayList<>();
                    for (Object arg : args) {
                        int place = converted.size();
                        converted.add(
                                conversion.convert(arg, method.getGenericParameterTypes()[place]));
                    }
                    args.clear();
                    args.addAll(converted);
                    return method;
                } catch (Mismatch other) {
                    mismatch = other;
                }
            }
        }
        throw mismatch;
    }

    Object invoke(Method method, List<Object> args) throws Throwable {
        try {
            method.setAccessible(true);
            boolean isStatic = Modifier.isStatic(method.getModifiers());
            return method.invoke(isStatic ? null : instance(method), args.toArray());
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        } catch (ExceptionInInitializerError wrapped) {
            throw brokenStart = wrapped.getCause();
        } catch (NoClassDefFoundError later) { // Java tells why a class failed only once.
            throw brokenStart == null ? later : brokenStart;
        }
    }

    /** For a method that lacks `static`. */
    private Object instance(Method method) throws ReflectiveOperationException {
        Class<?> owner = method.getDeclaringClass();
        if (!instances.containsKey(owner)) {
            try {
                Constructor<?> constructor = owner.getDeclaredConstructor();
                constructor.setAccessible(true);
                instances.put(owner, constructor.newInstance());
            } catch (NoSuchMethodException | InstantiationException none) {
                throw new Mismatch("the method must be static");
            }
        }
        return instances.get(owner);
    }

    void runMain() throws Throwable {
        for (Method method : methods.getOrDefault("main", List.of())) {
            List<Class<?>> types = List.of(method.getParameterTypes());
            if (types.isEmpty() || types.equals(List.of(String[].class))) {
                invoke(method, types.isEmpty() ? List.of() : List.of((Object) new String[0]));
                return;
            }
        }
    }

    /** Whether a parameter has run far below 0 since this was last asked. See `Probes`. */
    boolean ranBelowZero() throws ReflectiveOperationException {
        if (!owns(Probes.CLASS)) {
            return false;
        }
        boolean[] flag = (boolean[]) loadClass(Probes.CLASS).getField("LOW").get(null);
        boolean wasSet = flag[0];
        flag[0] = false;
        return wasSet;
    }
}
