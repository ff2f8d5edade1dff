package grader;

/** Becomes a host or the compiler. */
final class Start {
    private Start() {}

    public static void main(String[] args) throws Exception {
        if (args[0].equals("host")) {
            Host.serve();
        } else if (args[0].equals("compiler")) {
            Compiler.warmedUp().serve(new Channel());
        } else { // A rehearsal, after which the JVM archives the classes that were loaded.
            Compiler.warmedUp();
            String own = "Host Host$1 Host$Outcome Calls Capture Channel Conversion Data Json Wire";
            for (String name : own.split(" ")) {
                Class.forName("grader." + name);
            }
        }
    }
}
