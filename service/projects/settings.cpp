#include "service/projects/settings.hpp"

#include "model/object_reader.hpp"
#include "service/quarantine/upkeep.hpp"
#include "storage/projects/projects.hpp"

namespace deflake::service {
namespace {

SettingsView view_of(Transaction& db, const Service& service) {
  return {db.project.settings, db.project.overrides, service.configured_settings(db.project.name),
          storage::setting_changes(db)};
}

void note_changes(Transaction& db, const Settings& settings, const Call& call) {
  const auto before = settings_to_json(db.project.settings);
  const auto after = settings_to_json(settings);
  for (const auto& was : before.items()) {
    // A pattern that is taken out may have spelled its secret.
    const auto shown = was.key() == "secret_patterns" ? "null" : was.value().dump();
    if (after.at(was.key()) != was.value())
      storage::save_setting_change(db, {was.key(), call.now, call.actor.name, shown});
  }
}

}  // namespace

Result<SettingsView> get_settings(const Service& service, const Call& call) {
  Transaction db{service.database, storage::Access::read};
  const auto configured = service.configured_settings(call.project);
  if (!open_existing(db, service, call)) return SettingsView{configured, "{}", configured};
  return view_of(db, service);
}

Result<SettingsView> change_settings(const Service& service, const Call& call, std::string_view changes, bool replace) {
  const auto object = parse_object(changes);
  if (!object) return fail(object.error());
  if (auto known = apply_settings({}, *object); !known) return fail(known.error());

  return write_project<SettingsView>(service, call, Missing::create, [&](Transaction& db) -> Result<SettingsView> {
    auto overrides = nlohmann::json::parse(replace ? "{}" : db.project.overrides);
    for (const auto& item : object->items()) {
      overrides[item.key()] = item.value();
      if (item.value().is_null()) overrides.erase(item.key());
    }
    auto settings = apply_settings(service.configured_settings(call.project), overrides).value();
    if (auto sound = check_settings(settings); !sound) return fail(sound.error());
    note_changes(db, settings, call);
    db.project.settings = std::move(settings);
    db.project.overrides = overrides.dump();
    storage::save_overrides(db);
    // This change holds at once, on whichever server it is made.
    db.project.settings_since = std::max(db.project.settings_since, db.project.list_settings_since);
    keep_up_list(db, call.now);
    return view_of(db, service);
  });
}

}  // namespace deflake::service
