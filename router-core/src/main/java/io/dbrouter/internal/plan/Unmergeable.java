package io.dbrouter.internal.plan;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.sql.Tokens;

/** The refusals of statements that cannot be cut up by shard. */
final class Unmergeable {
  private Unmergeable() {}

  static Refusal refusal(Request request, Tokens tokens, int at, String what, String wayOut) {
    return new Refusal(
        Refusal.Reason.UNMERGEABLE,
        request.caller().name()
            + ": "
            + what
            + " cannot be run exactly across shards, "
            + tokens.place(tokens.start(at))
            + ". "
            + wayOut);
  }

  static Refusal unknown(Request request, Tokens tokens, int at, String what) {
    return refusal(
        request,
        tokens,
        at,
        what,
        "Leave it out, or run the statement with ShardRouter.forEachShard and combine the results yourself.");
  }
}
