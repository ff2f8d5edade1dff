package grader;

/** The entry point of the JVM, which runs as either a host or the compiler. */
final class Start {
    private Start() {}

    public static void main(String[] args) throws Exception {
        if (args[0].equals("host")) {
            Host.serve();
        } else if (args[0].equals("compiler")) {
            Compiler.warmedUp().serve(new Channel());
        } else { // A practice run. The JVM archives the loaded classes, to start faster later.
            Compiler.warmedUp();
            String own = "Host Host$1 Host$Outcome Calls Capture Channel Conversion Json Wire";
            for (String name : own.split(" ")) {
                Class.forName("grader." + name);
            }
        }
    }
}
