/** The best move in tic-tac-toe. Check your work with: grade exercise-07 */
public class Main {
    /**
     * Returns a best square for the player to move, or null if the game is over.
     *
     * The board is nine of 'X', 'O' and '.', row by row. X starts. The squares are:
     *
     *     0 1 2
     *     3 4 5
     *     6 7 8
     *
     * bestMove("XXOXOX.O.") is 6: O completes a line. You may add methods of your own.
     */
    static Integer bestMove(String board) {
        throw new UnsupportedOperationException(); // Replace this line with your code.
    }
}
