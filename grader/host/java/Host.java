package grader;

import java.io.InputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The Java host: loads one compiled submission, then does what the judge asks. */
final class Host extends Thread {
    private static final int OUT_OF_MEMORY = 86;
    /** How many characters of output are kept from each call, when many are made at once. */
    private static final int MAX_BULK_OUTPUT = 2000;
    /** Four times the usual stack, so that no score depends on what the JIT has compiled. */
    private static final long STACK_BYTES = 4 << 20;

    private final Channel channel;
    private final Conversion conversion = new Conversion(this);
    private Capture out = new Capture(0);
    private Capture err = new Capture(0);
    private Calls calls;
    private long serial;

    private Host(Channel channel) {
        super(null, null, "main", STACK_BYTES);
        this.channel = channel;
    }

    static void serve() throws Exception {
        Host host = new Host(new Channel());
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                host.sendOutput(); // A script may print its answer, and then call System.exit.
            }
        });
        host.start();
    }

    @Override
    public void run() {
        int status = 1;
        Runtime runtime = Runtime.getRuntime();
        byte[][] reserve = {new byte[1 << 20]}; // Halting needs a little memory too.
        try {
            channel.send("ready");
            while (true) {
                obey(channel.receive());
            }
        } catch (OutOfMemoryError full) {
            reserve[0] = null;
            status = OUT_OF_MEMORY;
        } catch (Throwable unexpected) {
            sendOutput();
        } finally {
            runtime.halt(status);
        }
    }

    private void obey(List<?> message) throws ReflectiveOperationException {
        try {
            switch ((String) message.get(0)) {
                case "load" -> load((Map<?, ?>) message.get(1));
                case "each" -> answerEach((List<?>) message.get(1));
                default -> answer(message);
            }
        } catch (Wire.TooDeep deep) {
            channel.send("too-deep");
        }
    }

    private void load(Map<?, ?> order) throws ReflectiveOperationException {
        int cap = ((Long) order.get("output")).intValue();
        System.setOut(new PrintStream(out = new Capture(cap), true, StandardCharsets.UTF_8));
        System.setErr(new PrintStream(err = new Capture(cap), true, StandardCharsets.UTF_8));
        System.setIn(InputStream.nullInputStream());
        calls = new Calls((Map<?, ?>) order.get("classes"));
        if ((Boolean) order.get("script") && ((List<?>) order.get("skip")).isEmpty()) {
            channel.send("at", order.get("main"), 0, order.get("main-line"));
            try {
                calls.runMain();
            } catch (Throwable error) {
                channel.send("raised", order.get("main"), order.get("main-line"), describe(error));
            }
        }
        sendOutput();
        channel.send("loaded", calls.names());
    }

    /** Makes one call, and holds its value, exception and changed arguments as JSON data. */
    private final class Outcome {
        final List<Object> changes = new ArrayList<>();
        Object value;
        Object error;

        Outcome(Object name, Object named, List<?> packed) throws ReflectiveOperationException {
            calls.ranBelowZero(); // This resets the flag.
            Wire wire = new Wire();
            List<Object> given = new ArrayList<>();
            List<Object> args = new ArrayList<>();
            List<Object> before = new ArrayList<>();
            Object result = null;
            try {
                args.addAll(wire.fill(given, packed));
                if (!named.equals(List.of())) {
                    throw new Calls.Mismatch("Java has no named arguments");
                }
                Method method = calls.choose((String) name, args, conversion);
                for (Object arg : args) {
                    before.add(contents(arg));
                }
                result = calls.invoke(method, args);
            } catch (Throwable thrown) {
                error = describe(thrown);
            }
            value = Wire.pack(result);
            for (int place = 0; place < before.size(); place++) {
                noteChange(wire.containers, given.get(place), before.get(place), args.get(place));
            }
        }

        private void noteChange(List<Object> containers, Object given, Object before, Object arg) {
            for (int number = 0; number < containers.size() && before != null; number++) {
                if (containers.get(number) == given && !before.equals(contents(arg))) {
                    changes.add(List.of(number, contents(arg), 0, 0));
                }
            }
        }

        private Object contents(Object arg) {
            boolean isArray = arg != null && arg.getClass().isArray();
            boolean holds = isArray || arg instanceof Collection || arg instanceof Map;
            return holds ? Wire.contents(arg, 0) : null;
        }
    }

    private void answer(List<?> message) throws ReflectiveOperationException {
        List<?> operands = (List<?>) message.get(3);
        if (!message.get(2).equals("call-global")) {
            Object refusal = describe(new Calls.Mismatch("in Java, a test can only call methods"));
            channel.send("done", message.get(1), null, refusal, update(List.of()));
            return;
        }
        Object named = operands.get(1) instanceof Map<?, ?> names ? names.get("tuple") : List.of();
        Outcome outcome = new Outcome(operands.get(0), named, operands.subList(2, operands.size()));
        sendOutput();
        channel.send("done", message.get(1), outcome.value, outcome.error, update(outcome.changes));
    }

    /** Returns a reply's update of the shared containers. Java uses copies, so it releases all. */
    private static List<Object> update(List<Object> changes) {
        return List.of(changes, true, List.of());
    }

    private void answerEach(List<?> requests) throws ReflectiveOperationException {
        List<Object> rows = new ArrayList<>();
        for (Object request : requests) {
            List<?> packed = (List<?>) ((List<?>) request).get(1);
            Object named = ((Map<?, ?>) packed.get(1)).get("dict");
            Object name = ((List<?>) request).get(0);
            Outcome outcome = new Outcome(name, named, (List<?>) packed.get(0));
            String printed = out.take();
            printed = printed.substring(Math.max(printed.length() - MAX_BULK_OUTPUT, 0));
            rows.add(Arrays.asList(outcome.value, outcome.error, printed));
        }
        channel.send("answers", rows);
    }

    /** Calls one of the test's functions. Only one of the student's threads can do so at a time. */
    Object callBack(Wire.Handle handle, Object[] args) throws ReflectiveOperationException {
        synchronized (conversion) {
            List<Object> operands = Wire.contents(args, 0);
            operands.addAll(0, List.of(Map.of("yours", handle.number), Map.of("tuple", List.of())));
            sendOutput();
            channel.send("aside", ++serial, "call", operands, null);
            List<?> reply = channel.receive();
            for (; !reply.get(0).equals("done"); reply = channel.receive()) {
                answer(reply);
            }
            if (reply.get(3) instanceof Map<?, ?> error) {
                throw new IllegalStateException("the test's function raised " + error.get("base"));
            }
            return new Wire().unpack(reply.get(2));
        }
    }

    private Object describe(Throwable error) throws ReflectiveOperationException {
        if (error instanceof OutOfMemoryError full) {
            throw full;
        }
        return Failures.describe(error, calls, calls.ranBelowZero());
    }

    private void sendOutput() {
        String printed = out.take();
        String complaints = err.take();
        if (!printed.isEmpty()) {
            channel.send("printed", "out", printed);
        }
        if (!complaints.isEmpty()) {
            channel.send("printed", "err", complaints);
        }
    }
}
