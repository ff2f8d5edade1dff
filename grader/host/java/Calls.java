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

/** Loads a submission's compiled classes, and finds and calls their methods by name. */
final class Calls extends ClassLoader {
    /** Thrown when no method of the student's accepts the test's arguments. */
    static final class Mismatch extends RuntimeException {
        private static final long serialVersionUID = 1;

        Mismatch(String why) {
            super(why);
        }
    }

    private final Map<?, ?> compiled;
    private final Map<String, List<Method>> methods = new HashMap<>();
    private final Map<Class<?>, Object> instances = new HashMap<>();
    /** The exception that a class's static initializer threw, if one did. */
    private Throwable brokenStart;

    /** Loads the classes. If several have a matching method, the first in `compiled` is used. */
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

    /**
     * Returns the name that the suite uses for a method: bestMove becomes best_move.
     *
     * <p>`snake_case` in course/languages/java/outline.py must do the same.
     */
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

    /**
     * Returns the first method with this name whose parameters fit the arguments.
     *
     * <p>Each of `args` is replaced by its converted value, so the caller can see changes to it.
     */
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
        } catch (NoClassDefFoundError later) { // Java gives the real cause only the first time.
            throw brokenStart == null ? later : brokenStart;
        }
    }

    /** Returns the object on which to call a method that the student did not make static. */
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

    /** Returns whether an int parameter has been far below 0 since the last call. See `Probes`. */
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
