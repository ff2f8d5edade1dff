import java.util.List;

/** Minimax. Check your work with: grade exercise-01 */
public class Main {
    /** A leaf has a value and no children. Any other node has only children. */
    record Node(double value, List<Node> children) {
        boolean isLeaf() {
            return children.isEmpty();
        }
    }

    /**
     * Returns the value of a game tree.
     *
     * The players take turns. MAX picks the child with the highest value, MIN the one with the
     * lowest. isMax says whether MAX moves here. Trees may have any depth and width, and need
     * not be even. Leaves may be negative, zero, or too large for a long.
     */
    static double minimax(Node node, boolean isMax) {
        throw new UnsupportedOperationException(); // Replace this line with your code.
    }

    // Keep this: one point is for printing this value when the file is run.
    public static void main(String[] args) {
        Node left = new Node(0, List.of(leaf(3), leaf(5)));
        Node right = new Node(0, List.of(leaf(2), leaf(9)));
        System.out.println(minimax(new Node(0, List.of(left, right)), true));
    }

    static Node leaf(double value) {
        return new Node(value, List.of());
    }
}
