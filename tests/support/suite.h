// Registers a file's test class under the file's name, and adds checks for results.
#pragma once

#include "core/base/result.h"

#include <QTest>

#include <filesystem>
#include <functional>
#include <map>

namespace smith::test {

std::map<std::string, std::function<std::unique_ptr<QObject>()>> &suites();

/// Runs the suite that the first argument names. The other arguments are Qt Test's.
int runSuite();

template <class Suite>
bool registerSuite(const char *file) noexcept
{
    suites()[std::filesystem::path(file).stem().string()] = [] {
        return std::make_unique<Suite>();
    };
    return true;
}

/// Under a sanitizer all is many times slower, so the longest tests take fewer cases.
inline bool isSanitized()
{
    return qEnvironmentVariableIsSet("SANITIZED");
}

/// The value, or an exception that fails the test with the error's message.
template <class T>
T must(Result<T> result)
{
    if (!result)
        throw std::runtime_error(result.error().message);
    if constexpr (!std::is_void_v<T>)
        return *std::move(result);
}

template <class T>
T must(std::optional<T> value)
{
    if (!value)
        throw std::runtime_error("a value is missing");
    return *std::move(value);
}

/// The error, or an exception that fails the test.
template <class T>
Error errorOf(const Result<T> &result)
{
    if (result)
        throw std::runtime_error("this should have failed");
    return result.error();
}

} // namespace smith::test

#define REGISTER_SUITE(Suite)                                                                      \
    const bool is##Suite##Registered = smith::test::registerSuite<Suite>(__FILE__);

#define VERIFY_CONTAINS(text, part)                                                                \
    do {                                                                                           \
        const std::string whole = QAnyStringView(text).toString().toStdString();                   \
        QVERIFY2(whole.contains(part), whole.c_str());                                             \
    } while (false)
