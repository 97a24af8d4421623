#pragma once

#include "seam/apps/request.hpp"

namespace seam {

void run_command(const Request& request);
void plan_command(const Request& request);
void verify_command(const Request& request);
void links_command(const Request& request);
void scale_command(const Request& request);
void bench_command(const Request& request);
void predict_command(const Request& request);
void report_command(const Request& request);

}  // namespace seam
