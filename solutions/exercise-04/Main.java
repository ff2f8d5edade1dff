import java.util.List;

/** From minimax to negamax. */
public class Main {
    /** A leaf has a value and no children. Any other node has only children. */
    record Node(double value, List<Node> children) {
        boolean isLeaf() {
            return children.isEmpty();
        }
    }

    /** Returns the smaller of two numbers, using Math.max and negation. */
    static double minViaMax(double a, double b) {
        return -Math.max(-a, -b);
    }

    /** Returns the value of a game tree for the side to move. */
    static double negamax(Node node, int color) {
        if (node.isLeaf()) {
            return color * node.value();
        }
        double best = Double.NEGATIVE_INFINITY;
        for (Node child : node.children()) {
            best = Math.max(best, -negamax(child, -color));
        }
        return best;
    }
}
