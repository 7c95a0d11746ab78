#include "service/verdicts/advising.hpp"

#include "storage/causes/recipes.hpp"
#include "storage/runs/runs.hpp"
#include "storage/trunk/commits.hpp"

namespace deflake::service {

insights::FactsOfRun facts_of_runs(Transaction& db) {
  return [&db, known = std::map<RunId, insights::RunFacts>{}](RunId id) mutable -> const insights::RunFacts& {
    const auto [entry, added] = known.try_emplace(id);
    auto& facts = entry->second;
    if (!added) return facts;
    facts = {storage::find_run(db, id).value(), storage::proofs_of_run(db, id)};
    storage::TrunkSpan earlier{facts.run.platform};
    if (facts.run.change.trunk) earlier.before = facts.run.on_trunk();
    facts.knows_trunk = !storage::trunk_commits(db, earlier, 1).empty();
    // The command of an untrusted run is anyone's word, so none is built from it.
    if (facts.run.by.trusted) facts.recipe = storage::find_recipe_without_order(db, id);
    if (facts.recipe && facts.recipe->command.empty()) facts.recipe.reset();
    return facts;
  };
}

}  // namespace deflake::service
