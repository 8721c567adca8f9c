package io.dbrouter.cli.lab;

import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Consumer;

/** Made-up keys with the structure of real ones. The same count always gives the same keys. */
enum Sample {
  SEQUENTIAL,
  SNOWFLAKE,
  UUID,
  PHONE;

  private static final int WORKERS = 4;
  private static final int[] MOBILE_PREFIXES = {
    130, 131, 135, 136, 137, 138, 139, 150, 158, 159, 177, 186, 188, 189
  };

  void generate(long count, Consumer<String> keys) {
    SplittableRandom random = new SplittableRandom(1);
    long millis = 400_000_000_000L;
    long sequence = 0;
    for (long i = 0; i < count; i++) {
      // Most ids are the first of their millisecond, so their low twelve bits are zero.
      boolean burst = random.nextInt(10) == 0;
      millis += burst ? 0 : random.nextInt(1, 2_000);
      sequence = burst ? sequence + 1 : 0;
      keys.accept(
          switch (this) {
            case SEQUENTIAL -> Long.toString(100_000 + i);
            case SNOWFLAKE ->
                Long.toString((millis << 22) | (random.nextLong(WORKERS) << 12) | sequence);
            case UUID -> randomUuid(random);
            case PHONE ->
                Long.toString(
                    MOBILE_PREFIXES[random.nextInt(MOBILE_PREFIXES.length)] * 100_000_000L
                        + random.nextInt(100_000_000));
          });
    }
  }

  private static String randomUuid(SplittableRandom random) {
    long version4 = (random.nextLong() & ~0xF000L) | 0x4000L;
    long variant2 = (random.nextLong() >>> 2) | Long.MIN_VALUE;
    return new java.util.UUID(version4, variant2).toString();
  }
}
