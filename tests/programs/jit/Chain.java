import java.io.File;
import java.lang.management.ManagementFactory;

// Spends a second of CPU time in leaf, or runs until the file that is its argument exists.
public class Chain {
  static long sum;

  static long leaf(long s) {
    for (int i = 0; i < 5000; i++) s = (s * 6364136223846793005L + i) ^ (s >>> 17);
    return s;
  }

  static long middle(long s) { return leaf(s) + 1; }

  static long outer(long s) { return middle(s) + 1; }

  public static void main(String[] arguments) {
    var threads = ManagementFactory.getThreadMXBean();
    long end = threads.getCurrentThreadCpuTime() + 1_000_000_000L;
    System.out.println("running");
    do {
      for (int i = 0; i < 1000; i++) sum = outer(sum);
    } while (arguments.length > 0 ? !new File(arguments[0]).exists()
                                  : threads.getCurrentThreadCpuTime() < end);
  }
}
