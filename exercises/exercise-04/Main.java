import java.util.List;

/** From minimax to negamax. Check your work with: grade exercise-04 */
public class Main {
    /** A leaf has a value and no children. Any other node has only children. */
    record Node(double value, List<Node> children) {
        boolean isLeaf() {
            return children.isEmpty();
        }
    }

    /** Returns the smaller of two numbers, using Math.max and negation. */
    static double minViaMax(double a, double b) {
        throw new UnsupportedOperationException(); // Replace this line with your code.
    }

    /**
     * Returns the value of a game tree for the side to move.
     *
     * Leaves are scored for MAX. color is +1 when MAX is to move and -1 when MIN is, so the
     * result is the tree's minimax value times color. Trees may have any depth and width, and
     * need not be even. Leaves may be negative, zero, or too large for a long.
     */
    static double negamax(Node node, int color) {
        throw new UnsupportedOperationException(); // Replace this line with your code.
    }
}
