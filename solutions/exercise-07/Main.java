/** The best move in tic-tac-toe. */
public class Main {
    /** Returns a best square for the player to move, or null if the game is over. */
    static Integer bestMove(String board) {
        if (isWon(board)) {
            return null;
        }
        Integer bestSquare = null;
        int bestValue = Integer.MIN_VALUE;
        for (int square = 0; square < 9; square++) {
            if (board.charAt(square) == '.') {
                int value = -negamax(marked(board, square));
                if (value > bestValue) {
                    bestSquare = square;
                    bestValue = value;
                }
            }
        }
        return bestSquare;
    }

    /** A board's value for the player to move: 1, 0 or -1. */
    static int negamax(String board) {
        if (isWon(board)) {
            return -1; // The line is the opponent's, who has just moved.
        }
        int best = board.contains(".") ? -1 : 0;
        for (int square = 0; square < 9; square++) {
            if (board.charAt(square) == '.') {
                best = Math.max(best, -negamax(marked(board, square)));
            }
        }
        return best;
    }

    static final int[][] LINES = {
        {0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6}, {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6}
    };

    static boolean isWon(String board) {
        for (int[] line : LINES) {
            char mark = board.charAt(line[0]);
            if (mark != '.' && board.charAt(line[1]) == mark && board.charAt(line[2]) == mark) {
                return true;
            }
        }
        return false;
    }

    static String marked(String board, int square) {
        char[] cells = board.toCharArray();
        int empty = 0;
        for (char cell : cells) {
            empty += cell == '.' ? 1 : 0;
        }
        cells[square] = empty % 2 == 1 ? 'X' : 'O';
        return new String(cells);
    }
}
