// Exceptions, and the ownership of C handles.
#ifndef MILLS_ERROR_HPP
#define MILLS_ERROR_HPP

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "../mills.h"

namespace mills {

/// Why a call failed.
enum class status : mills_status {
  argument = MILLS_ERROR_ARGUMENT,
  data = MILLS_ERROR_DATA,
  option = MILLS_ERROR_OPTION,
  no_maximum = MILLS_ERROR_NO_MAXIMUM,
  not_converged = MILLS_ERROR_NOT_CONVERGED,
  not_identified = MILLS_ERROR_NOT_IDENTIFIED,
  cancelled = MILLS_ERROR_CANCELLED,
  memory = MILLS_ERROR_MEMORY,
  too_large = MILLS_ERROR_TOO_LARGE,
  internal = MILLS_ERROR_INTERNAL,
  callback = MILLS_ERROR_CALLBACK,
};

/// What every failure throws. `what()` is the library's message.
class error : public std::runtime_error {
public:
  error(mills::status status, const std::string &message)
      : std::runtime_error(message), status_(status) {}

  mills::status status() const noexcept { return status_; }

private:
  mills::status status_;
};

namespace detail {

struct release {
  void operator()(mills_bytes *handle) const noexcept { mills_bytes_free(handle); }
  void operator()(mills_data *handle) const noexcept { mills_data_free(handle); }
  void operator()(mills_error *handle) const noexcept { mills_error_free(handle); }
  void operator()(mills_fit *handle) const noexcept { mills_fit_free(handle); }
  void operator()(mills_margins *handle) const noexcept { mills_margins_free(handle); }
  void operator()(mills_options *handle) const noexcept { mills_options_free(handle); }
  void operator()(mills_path *handle) const noexcept { mills_path_free(handle); }
  void operator()(mills_roc *handle) const noexcept { mills_roc_free(handle); }
  void operator()(mills_table *handle) const noexcept { mills_table_free(handle); }
};

template <class Handle> using owned = std::unique_ptr<Handle, release>;

/// A result that can be moved but not copied. Once moved from, it is empty.
template <class Handle> class owner {
public:
  explicit owner(owned<Handle> handle) noexcept : handle_(std::move(handle)) {}

  /// The handle, for a call to the C interface. It stays owned here.
  const Handle *get() const noexcept { return handle_.get(); }

private:
  owned<Handle> handle_;
};

inline void require(bool condition, const std::string &message) {
  if (!condition) {
    throw error(status::argument, message);
  }
}

/// Checks the status of a setter, which has no message of its own.
inline void accept(mills_status status, const char *name) {
  if (status != MILLS_OK) {
    throw error(static_cast<mills::status>(status), std::string("`") + name + "` is not valid");
  }
}

/// Calls a function whose last parameter is the error, and throws that.
template <class Function, class... Arguments> void check(Function function, Arguments... given) {
  mills_error *failure = nullptr;
  function(given..., &failure);
  const owned<mills_error> held(failure);
  if (held) {
    throw error(static_cast<status>(mills_error_status(failure)), mills_error_message(failure));
  }
}

/// As `check`, for a function that makes a handle.
template <class Handle, class Function, class... Arguments>
owned<Handle> make(Function function, Arguments... given) {
  Handle *made = nullptr;
  check(function, given..., &made);
  return owned<Handle>(made);
}

inline std::string text(const char *characters) { return characters ? characters : ""; }

inline std::string text(const owned<mills_bytes> &bytes) {
  return {mills_bytes_data(bytes.get()), mills_bytes_len(bytes.get())};
}

/// The first `count` strings that `name(handle, position)` gives.
template <class Name, class Handle>
std::vector<std::string> texts(Name name, const Handle *handle, std::size_t count) {
  std::vector<std::string> names;
  for (std::size_t position = 0; position < count; position++) {
    names.push_back(text(name(handle, position)));
  }
  return names;
}

inline std::vector<double> numbers(const double *first, std::size_t count) {
  return {first, first + count};
}

/// Strings as C wants them. It borrows their characters.
class strings {
public:
  explicit strings(const std::vector<std::string> &given) {
    for (const std::string &one : given) {
      require(one.find('\0') == std::string::npos, "a name holds a NUL character");
      pointers_.push_back(one.c_str());
    }
  }

  /// Null if there are none.
  const char *const *get() const noexcept { return pointers_.empty() ? nullptr : pointers_.data(); }

private:
  std::vector<const char *> pointers_;
};

/// Empty text means the default.
inline const char *or_null(const std::string &given) {
  return given.empty() ? nullptr : given.c_str();
}

} // namespace detail

/// The version of the library that was loaded.
inline std::string version() { return mills_version(); }

/// Throws unless that library can serve a program that was built with these headers.
inline void check_abi() { detail::check(mills_check_abi, MILLS_ABI_MAJOR, MILLS_ABI_MINOR); }

} // namespace mills

#endif
