package io.dbrouter.internal.connection;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.dbrouter.internal.topology.record.Epoch;
import io.dbrouter.internal.topology.record.Standing.Side;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a database has said of the layout during a live move, before a statement ran there.
 *
 * <p>The tool changes nothing that the statement relies on until one trust interval after that
 * layout has ended. So only a statement that is slower has to ask again.
 *
 * @param epoch null while the move has not raised its fence
 * @param at by {@link System#nanoTime}
 */
record Sighting(Database database, Side side, @Nullable Epoch epoch, long at) {
  /** Without the fence, nothing but the record's own trust vouches for it. */
  boolean isFresh(Duration trust) {
    return System.nanoTime() - at < trust.toNanos()
        && (epoch != null || !requireNonNull(database.watch).isDue());
  }

  /** Whether no switch lies between this one and a later one. */
  boolean lastsUntil(Sighting later) {
    return side == later.side
        && (later.epoch == null || later.epoch.equals(requireNonNullElse(epoch, Epoch.FIRST)));
  }
}
