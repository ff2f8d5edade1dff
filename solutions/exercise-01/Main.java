import java.util.List;

/** Minimax. */
public class Main {
    /** A leaf has a value and no children. Any other node has only children. */
    record Node(double value, List<Node> children) {
        boolean isLeaf() {
            return children.isEmpty();
        }
    }

    /** Returns the value of a game tree. */
    static double minimax(Node node, boolean isMax) {
        if (node.isLeaf()) {
            return node.value();
        }
        double best = isMax ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        for (Node child : node.children()) {
            double value = minimax(child, !isMax);
            best = isMax ? Math.max(best, value) : Math.min(best, value);
        }
        return best;
    }

    public static void main(String[] args) {
        Node left = new Node(0, List.of(leaf(3), leaf(5)));
        Node right = new Node(0, List.of(leaf(2), leaf(9)));
        System.out.println(minimax(new Node(0, List.of(left, right)), true));
    }

    static Node leaf(double value) {
        return new Node(value, List.of());
    }
}
