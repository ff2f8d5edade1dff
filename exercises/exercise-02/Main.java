/** Negamax for Nim. Check your work with: grade exercise-02 */
public class Main {
    /**
     * Returns +1 if the player to move can force a win, and -1 if not.
     *
     * In turn, each player takes 1, 2 or 3 sticks, but never more than there are. Whoever takes
     * the last stick wins, so with 0 sticks the player to move has already lost. A pile has at
     * most 18 sticks. negamax(1) is 1, and negamax(4) is -1.
     */
    static int negamax(int sticks) {
        throw new UnsupportedOperationException(); // Replace this line with your code.
    }
}
