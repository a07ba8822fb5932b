#pragma once

#include "views/history/entry.h"

namespace perfpipe::history {

// This takes "KEY=VALUE" apart, and throws UsageError if it is no label.
std::pair<std::string, std::string> parse_label(std::string_view text);
// These are the labels that a user gives to `put`, which may not be those of a source.
Labels parse_labels(const std::vector<std::string>& texts);
// The host is the one that the user named, else the one that recorded, else this one.
Labels with_host(Labels labels, const std::string& recorded_host);

// The result is null for a label of a window.
const SourceLabel* source_label_named(std::string_view key);
Fields fields_of(const Labels& labels);

}  // namespace perfpipe::history
