#include "wire/advice.hpp"

namespace deflake::wire {

Json advice_json(const Advice& advice, const Links& links) {
  const auto step_json = [&](const Step& step) {
    const auto& missing = step.missing;
    return Fields{12}
        .add("kind", name_of(step.kind))
        .add("blame", name_of(step.blame))
        .add("test", step.test ? reference_to(*step.test) : Json{})
        .add("job", or_null(step.job))
        .add("run", or_null(step.run))
        .add("url", or_null(step.run ? links.run(step.run) : ""))
        .add("log_url", or_null(step.log_url))
        .add("reason", step.reason)
        .add("message", or_null(step.message))
        .add("missing_proof", missing ? Json{{"proof", name_of(missing->proof)},
                                             {"reason", or_null(missing->reason)},
                                             {"remedy", or_null(missing->remedy)}}
                                      : Json{})
        .add("next", step.next)
        .add("command", or_null(step.command))
        .take();
  };
  return Fields{4}
      .add("blame", name_of(advice.blame))
      .add("answer", advice.answer)
      .add("left_out", advice.left_out)
      .add("steps", array_of(advice.steps, step_json))
      .take();
}

}  // namespace deflake::wire
