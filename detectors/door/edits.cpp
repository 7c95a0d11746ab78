#include "detectors/door/edits.hpp"

#include <utility>

#include "util/digest.hpp"

namespace deflake::detectors {
namespace {

enum class Side { before, after };

struct Standing : Located {
  const ChangedFile* file = nullptr;  // Even where its definition was not found there.
};

// The tests of one suite and file mostly follow each other, and may stand in the same files.
class Locator {
 public:
  Locator(std::span<const ChangedFile> files, Side side) : files_{files}, side_{side} {}

  Standing find(const Test& test) {
    auto key = fmt::format("{}\n{}\n{}\n{}", test.suite, test.file, test.folder,
                           test.file.empty() ? test.name.substr(0, test.name.rfind("::") + 1) : "");
    if (std::exchange(key_, key) != key) choose_files(test);
    Standing standing;
    for (const auto* file : near_) {
      auto found = locate(test, side_ == Side::after ? file->after : file->before);
      if (found.definition != nullptr) return {std::move(found), file};
      if (is_its_file(test, path_of(*file))) standing.file = file;
    }
    return standing;
  }

 private:
  const std::string& path_of(const ChangedFile& file) const {
    return side_ == Side::after ? file.new_path : file.old_path;
  }

  // A class of the JVM is named as its file is.
  static bool is_its_file(const Test& test, std::string_view path) {
    const auto stem = base_name(path).substr(0, base_name(path).find('.'));
    const auto outermost = test.suite.substr(0, test.suite.find('$'));
    return !test.file.empty() || outermost.substr(outermost.rfind('.') + 1) == stem;
  }

  void choose_files(const Test& test) {
    near_.clear();
    for (const auto& file : files_) {
      if (!path_of(file).empty() && may_stand_in(test, path_of(file))) near_.push_back(&file);
    }
    // Any Go test may be of the module's own package, so that comes last.
    std::ranges::stable_sort(near_, std::greater{},
                             [&](const ChangedFile* file) { return std::ranges::count(path_of(*file), '/'); });
  }

  std::span<const ChangedFile> files_;
  Side side_;
  std::string key_;
  std::vector<const ChangedFile*> near_;
};

const Definition* namesake_in(const Outline& outline, const Definition& definition) {
  const Definition* found = nullptr;
  for (const auto& other : outline.definitions) {
    if (other.name != definition.name || other.within != definition.within) continue;
    if (found == nullptr || other.body == definition.body) found = &other;
  }
  return found;
}

// Whether lines have changed that belong to none of the `located` tests.
bool has_loose_edits(const ChangedFile& file, const std::set<const Definition*>& located) {
  return file.before.rest != file.after.rest ||
         std::ranges::any_of(file.after.definitions, [&](const Definition& definition) {
           if (located.contains(&definition)) return false;
           const auto* const before = namesake_in(file.before, definition);
           return before == nullptr || before->body != definition.body;
         });
}

// Tests that might be one another, by what they would have to share.
class Pairing {
 public:
  void add(std::string key, const Test& test, Side side) {
    auto& both = by_key_[std::move(key)];
    (side == Side::before ? both.first : both.second).push_back(&test);
  }

  void take_certain(std::vector<Rename>& renames, std::set<const Test*>& taken) const {
    for (const auto& [key, both] : by_key_) {
      if (both.first.size() != 1 || both.second.size() != 1) continue;
      renames.push_back({*both.first.front(), *both.second.front()});
      taken.insert({both.first.front(), both.second.front()});
    }
  }

 private:
  std::map<std::string, std::pair<std::vector<const Test*>, std::vector<const Test*>>> by_key_;
};

struct Party {
  const Test* test;
  Side side;
  Standing standing;
};

// A test that is merely not run any more has not left, and one that is merely run now has not arrived.
void add_parties(std::vector<Party>& parties, std::span<const Test> tests, std::span<const ChangedFile> files,
                 Side side) {
  Locator locator{files, side};
  for (const auto& test : tests) {
    auto standing = locator.find(test);
    if (standing.file == nullptr) continue;
    const auto& file = *standing.file;
    const bool stays = file.old_path == file.new_path &&
                       (standing.definition == nullptr ||
                        namesake_in(side == Side::before ? file.after : file.before, *standing.definition) != nullptr);
    if (!stays) parties.push_back({&test, side, std::move(standing)});
  }
}

// These give "" for a test that they cannot speak of.
std::string by_name_in_renamed_file(const Party& party) {
  const auto& file = *party.standing.file;
  if (file.old_path.empty() || file.new_path.empty() || file.old_path == file.new_path) return "";
  return fmt::format("{}\n{}", file.new_path, party.test->name);
}

std::string by_place_in_renamed_file(const Party& party) {
  const auto* const definition = party.standing.definition;
  const auto key = by_name_in_renamed_file(party);
  return key.empty() || definition == nullptr ? "" : key + "\n" + join(definition->within, "\n");
}

// A short body says little, so only one of the file, the groups and the name may differ.
std::string body_with(const Party& party, std::string_view file, std::string_view groups, std::string_view name) {
  return fmt::format("{}\n{}\n{}\n{}\n{}", file, groups, name, party.standing.parameters,
                     party.standing.definition->body);
}

std::string by_all_but_file(const Party& party) {
  const auto* const definition = party.standing.definition;
  return definition == nullptr ? "" : body_with(party, "", join(definition->within, " "), definition->name);
}

std::string by_all_but_name(const Party& party) {
  const auto& [file, definition] = std::tie(*party.standing.file, party.standing.definition);
  return definition == nullptr ? ""
                               : body_with(party, file.old_path + file.new_path, join(definition->within, " "), "");
}

// A class has its own set-up, so all else in it and around it must be as it was.
std::string by_all_but_groups(const Party& party) {
  const auto& [file, definition] = std::tie(*party.standing.file, party.standing.definition);
  if (definition == nullptr) return "";
  const auto& outline = party.side == Side::before ? file.before : file.after;
  auto around = outline.rest;
  for (const auto& group : definition->within) around = replace_all(around, group, "");
  auto digest = digest_of(around);
  for (const auto& other : outline.definitions) {
    if (other.within == definition->within) digest = digest_of(digest, other.body);
  }
  return body_with(party, file.old_path + file.new_path, digest.bytes(), definition->name);
}

}  // namespace

std::vector<std::optional<Suspicion>> find_edits(std::span<const Test> tests, std::span<const ChangedFile> files) {
  std::set<std::pair<std::string_view, std::string_view>> earlier;
  for (const auto& file : files) {
    for (const auto& definition : file.before.definitions) earlier.emplace(definition.name, definition.body);
  }
  Locator locator{files, Side::after};
  std::vector<Standing> standings;
  std::set<const Definition*> located;
  for (const auto& test : tests) located.insert(standings.emplace_back(locator.find(test)).definition);
  std::map<const ChangedFile*, bool> loose;
  std::vector<std::optional<Suspicion>> edits;
  for (const auto& standing : standings) {
    auto& edit = edits.emplace_back();
    const auto& [file, definition] = std::tie(standing.file, standing.definition);
    if (file == nullptr) continue;
    if (definition == nullptr) {
      if (!loose.contains(file)) loose[file] = has_loose_edits(*file, located);
      if (loose[file]) edit = Suspicion::in_edited_file;
    } else if (const auto* const before = namesake_in(file->before, *definition)) {
      if (before->body != definition->body) edit = Suspicion::edited;
    } else if (!earlier.contains({definition->name, definition->body})) {
      edit = Suspicion::is_new;
    }
  }
  return edits;
}

bool may_rename(std::span<const ChangedFile> files) {
  return std::ranges::any_of(files, [](const ChangedFile& file) {
    return (!file.old_path.empty() && file.old_path != file.new_path) ||
           std::ranges::any_of(file.before.definitions,
                               [&](const Definition& one) { return namesake_in(file.after, one) == nullptr; });
  });
}

std::vector<Rename> find_renames(std::span<const Test> gone, std::span<const Test> arrived,
                                 std::span<const ChangedFile> files) {
  std::vector<Party> parties;
  add_parties(parties, gone, files, Side::before);
  add_parties(parties, arrived, files, Side::after);
  std::vector<Rename> renames;
  std::set<const Test*> taken;
  for (const auto key_of :
       {by_place_in_renamed_file, by_name_in_renamed_file, by_all_but_file, by_all_but_name, by_all_but_groups}) {
    Pairing pairing;
    for (const auto& party : parties) {
      if (auto key = taken.contains(party.test) ? "" : key_of(party); !key.empty())
        pairing.add(std::move(key), *party.test, party.side);
    }
    pairing.take_certain(renames, taken);
  }
  return renames;
}

}  // namespace deflake::detectors
