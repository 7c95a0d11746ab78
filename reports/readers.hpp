#pragma once

#include <string_view>

#include "reports/builder.hpp"
#include "reports/json.hpp"
#include "reports/xml.hpp"

// The readers that need no header of their own, each in the file of its name.
// Those of text take what plain_log returns, and each has a test of whether a log is for it.
namespace deflake::reports {

void read_trx(XmlNode root, Builder& out);
void read_nunit(XmlNode root, Builder& out);
void read_xunit(XmlNode root, Builder& out);
void read_testng(XmlNode root, Builder& out);

bool is_ctrf(Json document);
void read_ctrf(Json document, Builder& out);

bool is_go_json(std::string_view log);
void read_go_json(std::string_view log, Builder& out);

bool is_tap(std::string_view log);
void read_tap(std::string_view log, Builder& out);

bool is_pytest_console(std::string_view log);
void read_pytest_console(std::string_view log, Builder& out);

bool is_unittest_console(std::string_view log);
void read_unittest_console(std::string_view log, Builder& out);

bool is_totals(std::string_view log);
void read_totals(std::string_view log, Builder& out);

}  // namespace deflake::reports
