// mills for C++17: owners, exceptions and views over the C interface. MIT OR Apache-2.0.
//
// mills.h documents each model and each result. Names here are those of C without the prefix, and a
// function whose first argument is a handle is a method.
#ifndef MILLS_HPP
#define MILLS_HPP

#include "mills/estimators.hpp"
#include "mills/fit.hpp"
#include "mills/normal.hpp"
#include "mills/path.hpp"
#include "mills/roc.hpp"

#endif
