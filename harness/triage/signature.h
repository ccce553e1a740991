// What makes two faults the same one, and the name that they share.
#pragma once

#include <string>

#include "harness/case/case.h"
#include "harness/oracle/verdict.h"

namespace atenfuzz {

// A case, with one of the faults that it shows.
struct Failure {
  Case call;
  DType dtype;  // The expectation's working dtype.
  Fault fault;
};

// The traits that may explain a fault, as opposed to those that say how the call is put together.
Traits Causes(const Fault& fault);

// An error's message or a crash's signal, without numbers; empty for the other kinds.
std::string Gist(const Fault& fault);

// A cause or a message names a fault. One that has neither is known only by what shrinking leaves.
bool IsSelfExplanatory(const Fault& fault);

// Whether `smaller` may be what `fault` has become in a smaller case. It may lose causes, but not
// gain one: that would be another fault.
bool IsSameFault(const Fault& fault, const Fault& smaller);

// What can be told before shrinking. Failures that differ here are seldom one fault.
std::string RoughSignature(const Failure& failure);

// Of a shrunk failure. One fault has one id, in every run.
std::string FindingId(const Failure& failure);
std::string FindingTitle(const Failure& failure);

}  // namespace atenfuzz
