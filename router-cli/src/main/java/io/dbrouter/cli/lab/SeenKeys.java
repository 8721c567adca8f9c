package io.dbrouter.cli.lab;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.BitSet;

/**
 * Tells a key's first occurrence from its repeats, in 32 MB: a Bloom filter. It takes a few new
 * keys for repeats, but does so blind to their tables, and so leaves their spread as it is.
 */
final class SeenKeys {
  private static final int BITS = 1 << 28;
  private static final int PROBES = 4;
  private static final Hasher64 HASHER = Hashing.komihash5_0();

  private final BitSet bits = new BitSet(BITS);

  /** Returns whether the key is new. */
  boolean add(String key) {
    long hash = HASHER.hashCharsToLong(key);
    boolean isNew = false;
    for (int i = 0; i < PROBES; i++) {
      int bit = ((int) hash + i * (int) (hash >>> 32)) & (BITS - 1);
      isNew |= !bits.get(bit);
      bits.set(bit);
    }
    return isNew;
  }

  boolean isEmpty() {
    return bits.isEmpty();
  }
}
