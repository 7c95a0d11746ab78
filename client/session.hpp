#pragma once

#include "client/connection.hpp"
#include "client/process.hpp"
#include "client/secrets.hpp"
#include "model/verdicts/client_list.hpp"
#include "wire/answer.hpp"

namespace deflake::client {

// Whatever gives one run its verdict. An error means that the files cannot be read.
struct Judge {
  virtual ~Judge() = default;
  virtual const std::optional<ClientList>& list() = 0;
  // The verdict that these files would get. Nothing is stored.
  virtual Result<wire::Answer> preview(const std::vector<File>& files) = 0;
  virtual Result<wire::Answer> submit(const std::vector<File>& files) = 0;
  // How long these tests, or without any the whole job, have taken to pass. Zero where that is not known.
  virtual Seconds usual_duration(std::span<const Test> tests) = 0;

  Parameters run;
};

// One run's dealings with the server. It always comes to a verdict: the server's, or else its own.
class Session final : public Judge {
 public:
  Session(const Options& options, Parameters parameters);

  // Asks once.
  const std::optional<ClientList>& list() override;
  Result<wire::Answer> preview(const std::vector<File>& written) override;
  // What may be uploaded later is kept for `deflake flush`.
  Result<wire::Answer> submit(const std::vector<File>& written) override;
  Seconds usual_duration(std::span<const Test> tests) override;

  // So that it asks again.
  void forget_list() { list_.reset(); }
  Connection& connection() { return connection_; }
  const Words& secrets() const { return secrets_; }

  // Whether the last upload was refused, or is neither stored nor kept.
  bool lost() const { return lost_; }

 private:
  Result<wire::Answer> judge_here(const std::vector<File>& files);

  // The tests of the job's last green run are kept, so that a whole run can be proven in an outage.
  fs::path usual_tests_path() const { return path_for_job("tests", ""); }
  void keep_usual_tests(const std::vector<File>& files) const;

  // So are the findings that block its change.
  fs::path findings_path() const;
  std::vector<DoorFinding> kept_findings() const;
  void keep_findings(std::vector<DoorFinding> findings) const;

  fs::path path_for_job(std::string_view kind, std::string_view change) const;

  fs::path cache_;
  Connection connection_;
  Words secrets_;
  std::optional<std::optional<ClientList>> list_;
  bool lost_ = false;
};

}  // namespace deflake::client
