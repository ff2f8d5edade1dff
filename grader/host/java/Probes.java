package grader;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import java.util.TreeMap;

/**
 * Adds code to each method that sets a flag when an int parameter is far below 0.
 *
 * <p>A recursion that counts down past 0 is a common mistake, which gets its own feedback. Python's
 * traceback has the arguments, but Java's stack trace does not. The added code moves no line.
 */
final class Probes extends TreeScanner<Void, Void> {
    static final String CLASS = "plygrade$.Probe";
    static final String SOURCE =
            "package plygrade$; public class Probe { public static boolean[] LOW = {false}; }";

    private final CompilationUnitTree unit;
    private final SourcePositions positions;
    private final TreeMap<Integer, String> insertions = new TreeMap<>();

    private Probes(CompilationUnitTree unit, SourcePositions positions) {
        this.unit = unit;
        this.positions = positions;
    }

    static String insert(String text, CompilationUnitTree unit, SourcePositions positions) {
        Probes probes = new Probes(unit, positions);
        probes.scan(unit, null);
        StringBuilder out = new StringBuilder(text);
        for (int place : probes.insertions.descendingKeySet()) {
            out.insert(place, probes.insertions.get(place));
        }
        return out.toString();
    }

    @Override
    public Void visitMethod(MethodTree method, Void nothing) {
        if (method.getBody() != null && method.getReturnType() != null) {
            StringBuilder code = new StringBuilder();
            for (VariableTree parameter : method.getParameters()) {
                if (String.valueOf(parameter.getType()).equals("int")) {
                    String name = parameter.getName().toString();
                    code.append("if (" + name + " < -100 && " + name + " > -1000000) ");
                    code.append(CLASS + ".LOW[0] = true;");
                }
            }
            int start = (int) positions.getStartPosition(unit, method.getBody());
            insertions.put(start + 1, code.toString());
        }
        return super.visitMethod(method, nothing);
    }
}
