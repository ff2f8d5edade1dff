/** Remembering positions. Check your work with: grade exercise-05 */
public class Main {
    /**
     * Returns whether the player to move can force a win from a pile of 0 to 200 sticks.
     *
     * In turn, each player takes one of the amounts in takes, but never more than there are. A
     * player who cannot move loses. The amounts come in any order, and may lack 1.
     * canWin(6, new int[] {2, 5}) is true. You may add methods of your own.
     */
    static boolean canWin(int sticks, int[] takes) {
        throw new UnsupportedOperationException(); // Replace this line with your code.
    }
}
