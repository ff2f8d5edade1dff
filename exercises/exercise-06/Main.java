import java.util.List;
import java.util.function.ToDoubleFunction;

/** Alpha-beta pruning. Check your work with: grade exercise-06 */
public class Main {
    /** A leaf has a label and no children. Any other node has only children. */
    record Node(String label, List<Node> children) {
        boolean isLeaf() {
            return children.isEmpty();
        }
    }

    /**
     * Returns the minimax value of a tree, and reads as few leaves as alpha-beta does.
     *
     * evaluate.applyAsDouble(node.label()) is a leaf's value, which may be too large for a long.
     * Take the children from left to right, and cut off as soon as alpha >= beta.
     * Add a method of your own that also takes alpha and beta.
     */
    static double alphabeta(Node node, boolean isMax, ToDoubleFunction<String> evaluate) {
        throw new UnsupportedOperationException(); // Replace this line with your code.
    }
}
