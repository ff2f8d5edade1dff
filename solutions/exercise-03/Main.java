/** The best move in Nim. */
public class Main {
    /** Returns how many sticks to take from a pile of 1 to 18. */
    static int bestMove(int sticks) {
        for (int take = 1; take <= 3 && take <= sticks; take++) {
            if (negamax(sticks - take) == -1) {
                return take;
            }
        }
        return 1; // Every move loses, and one must still be made.
    }

    /** Returns +1 if the player to move can force a win, and -1 if not. */
    static int negamax(int sticks) {
        if (sticks == 0) {
            return -1;
        }
        int best = -1;
        for (int take = 1; take <= 3 && take <= sticks; take++) {
            best = Math.max(best, -negamax(sticks - take));
        }
        return best;
    }
}
