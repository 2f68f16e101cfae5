// Prepares the environment for a window. Call these before the application object exists.
#pragma once

namespace smith {

/// Whether a window can be shown at all.
bool hasDisplay();

/// Points the archive's libraries at their data, which they would look for where they were built.
void useBundledData();

/// Replaces the plain C locale. Qt would make the same choice, with a warning of four lines.
void useUtf8Locale();

} // namespace smith
