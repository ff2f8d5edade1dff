/** Negamax for Nim. */
public class Main {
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
