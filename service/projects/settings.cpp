#include "service/projects/settings.hpp"

#include "model/object_reader.hpp"
#include "service/quarantine/upkeep.hpp"
#include "storage/projects/projects.hpp"

namespace deflake::service {

Result<SettingsView> get_settings(const Service& service, const Call& call) {
  Transaction db{service.database, storage::Access::read};
  if (!open_existing(db, service, call)) return SettingsView{service.configured_settings(call.project), "{}"};
  return SettingsView{db.project.settings, db.project.overrides};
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
    db.project.settings = std::move(settings);
    db.project.overrides = overrides.dump();
    storage::save_overrides(db);
    // This change holds at once, on whichever server it is made.
    db.project.settings_since = std::max(db.project.settings_since, db.project.list_settings_since);
    keep_up_list(db, call.now);
    return SettingsView{db.project.settings, db.project.overrides};
  });
}

}  // namespace deflake::service
