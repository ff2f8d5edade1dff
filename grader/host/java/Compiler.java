package grader;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.Trees;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;

/** A Java compiler that keeps running, to stay fast. It works in memory, and runs no given code. */
final class Compiler extends ForwardingJavaFileManager<StandardJavaFileManager> {
    private static final List<String> OPTIONS =
            List.of("-proc:none", "-g", "-nowarn", "-Xlint:none", "-XDstringConcat=inline");
    private static final String PROBE_FILE = "Probe$";
    private static final String WARM_UP =
            "import java.util.*; class A { static int f(int n) { Runnable r = () -> { };"
                    + " for (int k : List.of(n)) System.out.println(\"\" + k); return -f(n); } }";

    private final JavaCompiler javac;
    private final Map<String, ByteArrayOutputStream> classes = new LinkedHashMap<>();

    private Compiler(JavaCompiler javac) throws IOException {
        super(javac.getStandardFileManager(null, Locale.ROOT, null));
        this.javac = javac;
        fileManager.setLocation(StandardLocation.CLASS_PATH, List.of());
    }

    static Compiler warmedUp() throws IOException, URISyntaxException {
        Compiler compiler = new Compiler(javax.tools.ToolProvider.getSystemJavaCompiler());
        compiler.compile(Map.of("A.java", WARM_UP));
        return compiler;
    }

    void serve(Channel channel) throws IOException, URISyntaxException {
        channel.send("ready");
        while (true) {
            channel.send(compile((Map<?, ?>) channel.receive().get(1)));
        }
    }

    static boolean isStudents(String file) {
        return file != null && !file.equals(PROBE_FILE);
    }

    /** Compiles the texts, and returns the reply: the classes in file order, or the first error. */
    private Object[] compile(Map<?, ?> texts) throws IOException, URISyntaxException {
        List<Source> sources = new ArrayList<>();
        for (Map.Entry<?, ?> each : texts.entrySet()) {
            sources.add(new Source((String) each.getKey(), (String) each.getValue()));
        }
        DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
        // If the text with probes fails, compile the original, so that errors have true positions.
        boolean isProbed = task(probed(sources), new DiagnosticCollector<>()).call();
        if (isProbed || task(sources, found).call()) {
            Map<String, String> encoded = new LinkedHashMap<>();
            for (Map.Entry<String, ByteArrayOutputStream> each : classes.entrySet()) {
                byte[] code = each.getValue().toByteArray();
                encoded.put(each.getKey(), Base64.getEncoder().encodeToString(code));
            }
            return new Object[] {"compiled", encoded};
        }
        for (Diagnostic<? extends JavaFileObject> each : found.getDiagnostics()) {
            boolean isError = each.getKind() == Diagnostic.Kind.ERROR;
            if (isError && each.getSource() instanceof Source file) {
                int place = (int) Math.min(Math.max(each.getPosition(), 0), file.text.length());
                return new Object[] {
                    "error", file.name, file.text.codePointCount(0, place), each.getCode(),
                    each.getMessage(Locale.ROOT)
                };
            }
        }
        return new Object[] {"error", sources.get(0).name, 0, "", "it is too complex to compile"};
    }

    /** Returns the sources with the code from `Probes` added, or unchanged if they do not parse. */
    private List<Source> probed(List<Source> sources) throws IOException, URISyntaxException {
        DiagnosticCollector<JavaFileObject> faults = new DiagnosticCollector<>();
        JavacTask task = task(sources, faults);
        List<Source> probed = new ArrayList<>();
        for (CompilationUnitTree unit : task.parse()) {
            if (!faults.getDiagnostics().isEmpty()) {
                return sources;
            }
            Source source = sources.get(probed.size());
            var positions = Trees.instance(task).getSourcePositions();
            probed.add(new Source(source.name, Probes.insert(source.text, unit, positions)));
        }
        probed.add(new Source(PROBE_FILE, Probes.SOURCE));
        return probed;
    }

    private JavacTask task(List<Source> sources, DiagnosticCollector<JavaFileObject> found) {
        classes.clear();
        return (JavacTask) javac.getTask(Writer.nullWriter(), this, found, OPTIONS, null, sources);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(
            Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
        return new SimpleJavaFileObject(URI.create("memory:/class"), kind) {
            @Override
            public OutputStream openOutputStream() {
                classes.put(name, new ByteArrayOutputStream());
                return classes.get(name);
            }
        };
    }

    private static final class Source extends SimpleJavaFileObject {
        final String name;
        final String text;

        Source(String name, String text) throws URISyntaxException {
            super(new URI("memory", null, "/" + name, null), Kind.SOURCE);
            this.name = name;
            this.text = text;
        }

        @Override
        public CharSequence getCharContent(boolean ignoreErrors) {
            return text;
        }

        /** Allows a public class in a file of any name, because an LMS renames files. */
        @Override
        public boolean isNameCompatible(String simpleName, Kind kind) {
            return !simpleName.equals("module-info") && !simpleName.equals("package-info");
        }
    }
}
