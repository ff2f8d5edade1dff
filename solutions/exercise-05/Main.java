/** Remembering positions. */
public class Main {
    /** Returns whether the player to move can force a win from a pile of 0 to 200 sticks. */
    static boolean canWin(int sticks, int[] takes) {
        // A new memo for each call, because the answers depend on takes.
        return isWon(sticks, takes, new Boolean[sticks + 1]);
    }

    static boolean isWon(int pile, int[] takes, Boolean[] memo) {
        if (memo[pile] == null) {
            boolean won = false;
            for (int take : takes) {
                won = won || (take <= pile && !isWon(pile - take, takes, memo));
            }
            memo[pile] = won;
        }
        return memo[pile];
    }
}
