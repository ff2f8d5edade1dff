/** The best move in Nim. Check your work with: grade exercise-03 */
public class Main {
    /**
     * Returns how many sticks to take from a pile of 1 to 18.
     *
     * In turn, each player takes 1, 2 or 3 sticks, but never more than there are. Whoever takes
     * the last stick wins. If the player to move can force a win, the move must keep that win.
     * If not, any legal move is right. bestMove(6) is 2. You may add methods of your own.
     */
    static int bestMove(int sticks) {
        throw new UnsupportedOperationException(); // Replace this line with your code.
    }
}
