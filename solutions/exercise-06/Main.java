import java.util.List;
import java.util.function.ToDoubleFunction;

/** Alpha-beta pruning. */
public class Main {
    /** A leaf has a label and no children. Any other node has only children. */
    record Node(String label, List<Node> children) {
        boolean isLeaf() {
            return children.isEmpty();
        }
    }

    /** Returns the minimax value of a tree, and reads as few leaves as alpha-beta does. */
    static double alphabeta(Node node, boolean isMax, ToDoubleFunction<String> evaluate) {
        return search(node, isMax, evaluate, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);
    }

    /** Higher up, MAX is already sure of alpha, and MIN of beta. */
    static double search(
            Node node, boolean isMax, ToDoubleFunction<String> evaluate,
            double alpha, double beta) {
        if (node.isLeaf()) {
            return evaluate.applyAsDouble(node.label());
        }
        for (Node child : node.children()) {
            double value = search(child, !isMax, evaluate, alpha, beta);
            if (isMax) {
                alpha = Math.max(alpha, value);
            } else {
                beta = Math.min(beta, value);
            }
            if (alpha >= beta) {
                break;
            }
        }
        return isMax ? alpha : beta;
    }
}
