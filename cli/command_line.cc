// The only file that includes CLI11, which is slow to compile.
#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/guesses.h"
#include "cli/output.h"
#include "cli/usage.h"
#include "core/base/status.h"
#include "core/capture/library.h"
#include "core/capture/names.h"
#include "library/protocol.h"
#include "report/format/field.h"

namespace fftprof {
namespace {

constexpr const char* kDeviceHelp = "The GPU's number (default: 0, or the local rank's)";

CLI::Option* AddFlag(CLI::App& command, const std::string& name, Flag& flag, const char* value,
                     const std::string& help) {
  return command
      .add_option_function<std::string>(
          name, [&flag](const std::string& text) { flag = text; }, help)
      ->type_name(value);
}

CLI::Option* AddChoice(CLI::App& command, const char* name, std::string& value,
                       const std::vector<std::string>& choices, const char* help) {
  return command.add_option(name, value, help)
      ->transform(CLI::IsMember(choices, CLI::ignore_case).description(""))
      ->type_name(CLI::detail::join(choices, "|"));
}

// A flag that takes a comma-separated list, and may be repeated.
CLI::Option* AddList(CLI::App& command, const char* name, Flag& flag, const char* help) {
  return AddFlag(command, name, flag, "LIST", help)
      ->multi_option_policy(CLI::MultiOptionPolicy::Join)
      ->delimiter(',');
}

CLI::Option* AddCounters(CLI::App& command, std::string& mode) {
  return AddChoice(command, "--counters", mode, {"auto", "on", "off"},
                   "Without counters, auto models the bytes and on fails");
}

CLI::Option* AddScenarios(CLI::App& command, std::string& scenarios, const std::string& help) {
  return command.add_option("--scenario", scenarios, help)
      ->type_name("LIST")
      ->multi_option_policy(CLI::MultiOptionPolicy::Join)
      ->delimiter(',');
}

void AddArrangementFlags(CLI::App& command, ProblemFlags& flags) {
  const auto add = [&](const char* name, Flag& flag, const char* value, const char* help) {
    AddFlag(command, name, flag, value, help)->group("Transform");
  };
  command.add_flag("--in-place", flags.in_place, "Write the output over the input")
      ->group("Transform");
  command.add_flag("--inverse", flags.inverse, "The inverse c2c transform")->group("Transform");
  command
      .add_flag("--convolve", flags.convolve,
                "The transform, a product with a filter, and the inverse")
      ->group("Transform");
  add("--istride", flags.input.stride, "S", "Input elements from one point to the next");
  add("--idist", flags.input.dist, "D", "Input elements from one transform to the next");
  add("--inembed", flags.input.embed, "NxM", "The array that holds an input transform");
  add("--ostride", flags.output.stride, "S", "As --istride, for the output");
  add("--odist", flags.output.dist, "D", "As --idist, for the output");
  add("--onembed", flags.output.embed, "NxM", "As --inembed, for the output");
}

void AddProblemFlags(CLI::App& command, ProblemFlags& flags) {
  for (CLI::Option* option : {
           AddFlag(command, "--size", flags.size, "N|NxM|NxMxK",
                   "Slowest axis first: 1048576, 2^20, 1M, 512x512"),
           AddFlag(command, "--batch", flags.batch, "B", "Transforms in one call (default 1)"),
           AddFlag(command, "--type", flags.type, "c2c|r2c|c2r",
                   "Complex or real data (default c2c)"),
           AddFlag(command, "--precision", flags.precision, "f32|f64|f16|bf16",
                   "Of one real number (default f32)"),
       }) {
    option->group("Transform");
  }
  AddArrangementFlags(command, flags);
}

void AddSelectionFlags(CLI::App& command, SelectionFlags& flags) {
  for (CLI::Option* option : {
           AddList(command, "--size", flags.transform.size,
                   "1000,512x512; A..B doubles; A..B+S steps by S"),
           AddList(command, "--preset", flags.presets, "Sizes: pow2, smooth, primes, images"),
           AddFlag(command, "--from", flags.from, "FILE", "A problem or a shape on each line"),
           AddList(command, "--batch", flags.transform.batch, "As --size (default 1)"),
           AddFlag(command, "--elements", flags.elements, "N",
                   "A constant total: the batch is N over the size"),
           AddList(command, "--type", flags.transform.type, "Of c2c, r2c, c2r (default c2c)"),
           AddList(command, "--precision", flags.transform.precision,
                   "Of f32, f64, f16, bf16 (default f32)"),
       }) {
    option->group("Transform");
  }
  AddArrangementFlags(command, flags.transform);
}

CLI::Option* AddRecalibrate(CLI::App& command, bool& recalibrate) {
  return command.add_flag("--recalibrate", recalibrate, "Measure the roofs again");
}

CLI::Option* AddAnonymous(CLI::App& command, bool& anonymous) {
  return command.add_flag("--anonymous", anonymous,
                          "Keep host name, GPU UUID and command line out of the capture");
}

void AddMeasureFlags(CLI::App& command, MeasureFlags& flags) {
  std::vector<std::string> backends = {"auto"};
  for (const Library& library : kLibraries) backends.emplace_back(library.name);
  if (!flags.scenarios.empty()) backends.emplace_back("both");
  const std::string scenarios_help = flags.scenarios.empty()
                                         ? "As for run (default: resident, or as in the capture)"
                                         : "Of " + flags.scenarios + " (the default) and loop";
  for (CLI::Option* option : {
           AddChoice(command, "--backend", flags.backend, backends,
                     flags.scenarios.empty()
                         ? "auto is cuFFT with a GPU, else FFTW"
                         : "auto is cuFFT with a GPU, else FFTW, and both is cuFFT and VkFFT"),
           AddFlag(command, "--device", flags.device, "N", kDeviceHelp),
           AddScenarios(command, flags.scenarios, scenarios_help),
           AddCounters(command, flags.counters),
           command.add_flag("--no-headroom", flags.no_headroom,
                            "Skip timing with DRAM out of the way"),
           command.add_flag("--no-cpu", flags.no_cpu, "Skip the CPU baseline"),
           command.add_flag("--energy", flags.energy,
                            "Measure joules and watts, in about 2 s more"),
           AddFlag(command, "--cpu-threads", flags.cpu_threads, "N",
                   "The CPU's threads (default: the fastest count)"),
           command
               .add_option("--cpu-plan-seconds", flags.cpu_plan_seconds,
                           "Limit on FFTW_MEASURE; 0 only estimates (default " +
                               flags.cpu_plan_seconds + ")")
               ->type_name("S"),
           AddRecalibrate(command, flags.recalibrate),
           AddAnonymous(command, flags.anonymous),
       }) {
    option->group("Measuring");
  }
}

void AddFormat(CLI::App& command, std::string& format, bool of_measurements = true) {
  std::vector<std::string> formats = {"text", "html", "md", "json", "csv"};
  if (of_measurements) formats.emplace_back("perfetto");
  AddChoice(command, "--format", format, formats, "Default: text");
}

void AddReportPath(CLI::App& command, Flag& output) {
  AddFlag(command, "-o,--output", output, "FILE",
          "Default: standard output; its extension implies the format");
}

void AddCapturePath(CLI::App& command, Flag& output) {
  AddFlag(command, "-o,--output", output, "CAPTURE",
          "Takes %h, %p, %r and %q{VAR} (default: a fresh name)");
}

void AddCatalogues(CLI::App& command, std::vector<std::string>& paths) {
  command.add_option("--catalogue", paths, "More GPUs, in the format of data/gpus.csv")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

constexpr absl::string_view kExamplesLead = "Examples:\n  ";

CLI::App& WithExamples(CLI::App& command, const std::vector<std::string>& examples) {
  return *command.footer(absl::StrCat(kExamplesLead, absl::StrJoin(examples, "\n  ")));
}

CLI::App& AddRun(CLI::App& app, RunFlags& flags) {
  CLI::App& command = *app.add_subcommand("run", "Measure one problem and give its verdict");
  AddFlag(command, "PROBLEM", flags.problem, "",
          "As in c2c-f32-1048576-b64; flags override its parts");
  AddCapturePath(command, flags.output);
  AddFormat(command, flags.format);
  AddProblemFlags(command, flags.transform);
  AddMeasureFlags(command, flags.measure);
  return WithExamples(command, {"fftprof run --size 1048576 --batch 64",
                                "fftprof run r2c-f64-512x512-b8 --scenario resident --no-cpu"});
}

CLI::App& AddSweep(CLI::App& app, SweepFlags& flags) {
  CLI::App& command =
      *app.add_subcommand("sweep", "Measure many problems; with no sizes, survey this machine");
  AddCapturePath(command, flags.output);
  AddFlag(command, "--resume", flags.resume, "[CAPTURE]",
          "Complete a sweep that was cut short (default: that of -o)")
      ->expected(0, 1);
  AddFlag(command, "--shard", flags.shard, "auto|K/N",
          "Measure only this rank's part, or part K (from 0) of N");
  AddFormat(command, flags.format);
  AddSelectionFlags(command, flags.selection);
  AddMeasureFlags(command, flags.measure);
  AddFlag(command, "--cpu-budget", flags.measure.cpu_budget, "S",
          "Seconds for each CPU baseline (default " + *flags.measure.cpu_budget + ")")
      ->group("Measuring");
  return WithExamples(command, {"fftprof sweep --size 2^6..2^22,1000 --batch 1,64",
                                "mpirun -n 4 fftprof sweep --shard auto -o sweep-%r.fftprof"});
}

void AddDetails(CLI::App& command, bool& details) {
  command.add_flag("--details", details,
                   "Show all of a trace in the terminal: each loop, caller and transform");
}

CLI::App& AddTrace(CLI::App& app, TraceFlags& flags) {
  CLI::App& command = *app.add_subcommand("trace", "Diagnose the FFTs of an unmodified program");
  // For the help only: TakeCommand reads it.
  command.add_option("COMMAND", "The program and its arguments, after --")
      ->type_name("")
      ->expected(0, -1);
  AddCapturePath(command, flags.output);
  AddDetails(command, flags.details);
  AddRecalibrate(command, flags.recalibrate);
  AddAnonymous(command, flags.anonymous);
  AddCounters(command, flags.counters);
  command.add_flag("--no-data-checks", flags.no_data_checks,
                   "Never read the transforms' data, which some findings need");
  PartFlags& part = flags.part;
  for (CLI::Option* option : {
           AddFlag(command, "--range", part.range, "NAME",
                   "While an NVTX range of this name is open; * matches any text"),
           command.add_flag("--profiler-api", part.profiler_api,
                            "From cudaProfilerStart to cudaProfilerStop"),
           AddFlag(command, "--delay", part.delay, "TIME",
                   "From this long after the start: 30, 10m or 2h"),
           AddFlag(command, "--duration", part.duration, "TIME",
                   "For this long; then report, and let the program run on"),
       }) {
    option->group("Tracing only a part");
  }
  return WithExamples(command, {"fftprof trace -o train.fftprof -- python train.py",
                                "fftprof trace --delay 10m --duration 60 -- python train.py",
                                "srun fftprof trace -o %h-%r.fftprof -- ./solver"});
}

CLI::App& AddAdvise(CLI::App& app, AdviseFlags& flags) {
  CLI::App& command =
      *app.add_subcommand("advise", "Try remedies for a problem, and rank those that help");
  AddFlag(command, "PROBLEM|CAPTURE", flags.subject, "",
          "A problem, or a capture for its costliest transforms");
  command.add_option("--budget", flags.budget.seconds, "For all of the work (default 20)")
      ->type_name("SECONDS");
  AddFlag(command, "--memory-limit", flags.budget.memory_limit, "SIZE",
          "For buffers and work area, as in 8GB (default: what is free)");
  AddCapturePath(command, flags.output);
  AddFormat(command, flags.format);
  AddProblemFlags(command, flags.transform);
  AddMeasureFlags(command, flags.measure);
  return WithExamples(command, {"fftprof advise c2c-f32-1000000-b64 --scenario round_trip",
                                "fftprof advise train.fftprof"});
}

// A traced command must reach the program word for word, so CLI11 never sees it. It starts after
// `--`, or at the first word that is no flag. Returns the number of arguments before it.
int TakeCommand(const CLI::App& trace, int argc, char** argv, std::vector<std::string>& command) {
  if (argc < 2 || std::string_view(argv[1]) != "trace") return argc;
  for (int i = 2; i < argc; ++i) {
    const std::string_view word = argv[i];
    if (word == "--" || !word.starts_with('-')) {
      command.assign(argv + i + (word == "--" ? 1 : 0), argv + argc);
      return i;
    }
    const CLI::Option* flag = trace.get_option_no_throw(std::string(word));
    if (flag != nullptr && flag->get_expected_min() > 0) ++i;
  }
  return argc;
}

CLI::App& AddReport(CLI::App& app, ReportFlags& flags) {
  CLI::App& command =
      *app.add_subcommand("report", "Show captures again, or merge many; needs no GPU");
  command.add_option("CAPTURE", flags.captures, "One or more captures")->required()->type_name("");
  AddReportPath(command, flags.output);
  AddFormat(command, flags.format);
  AddDetails(command, flags.details);
  return WithExamples(
      command, {"fftprof report survey.fftprof -o report.html", "fftprof report sweep-*.fftprof"});
}

CLI::App& AddCompare(CLI::App& app, CompareFlags& flags) {
  CLI::App& command = *app.add_subcommand(
      "compare", "Set captures against the first, and tell what each speed-up follows");
  command.add_option("CAPTURE", flags.captures, "The base, then one or more others")
      ->required()
      ->type_name("");
  AddReportPath(command, flags.output);
  AddFormat(command, flags.format, false);
  AddScenarios(command, flags.scenarios, "Those to compare and gate on (default resident)");
  for (CLI::Option* option : {
           AddFlag(command, "--fail-on-regression", flags.gate.threshold, "PERCENT",
                   "Exit 3 if a problem or a loop is slower beyond both this and the noise"),
           AddFlag(command, "--noise-floor", flags.gate.relative_floor, "PERCENT",
                   "What runs may differ by (default 3 for resident calls)"),
           AddFlag(command, "--noise-floor-us", flags.gate.absolute_floor, "US",
                   "Added to that (default 8 for resident calls)"),
           command.add_flag("--strict", flags.gate.strict,
                            "Also fail on what is inconclusive or was not measured again"),
       }) {
    option->group("Regression gate");
  }
  return WithExamples(command,
                      {"fftprof compare h100.fftprof h200.fftprof",
                       "fftprof compare before.fftprof after.fftprof --fail-on-regression 5"});
}

CLI::App& AddPredict(CLI::App& app, PredictFlags& flags) {
  CLI::App& command =
      *app.add_subcommand("predict", "Predict time and bound on a GPU that you do not have");
  AddFlag(command, "CAPTURE|PROBLEM", flags.subject, "",
          "A trace or a capture from any GPU, or for a rough estimate, a problem");
  AddFlag(command, "--gpu", flags.gpu, "NAME|CAPTURE|all",
          "A GPU of the catalogue, a capture that has its roofs, or all to rank the catalogue");
  AddFlag(command, "--host-speed", flags.host_speed, "FACTOR",
          "For a trace: how many times as fast the other host is (default 1)");
  command.add_flag("--list-gpus", flags.list, "Show the catalogue");
  AddCatalogues(command, flags.catalogues);
  AddReportPath(command, flags.output);
  AddFormat(command, flags.format, false);
  return WithExamples(command, {"fftprof predict h100.fftprof --gpu h200",
                                "fftprof predict trace.fftprof --gpu all"});
}

CLI::App& AddImport(CLI::App& app, ImportFlags& flags) {
  CLI::App& command = *app.add_subcommand("import", "Make a capture of a gearshifft result file");
  command.add_option("FILE", flags.file, "Its cuFFT results, or - for standard input")
      ->required()
      ->type_name("");
  AddCapturePath(command, flags.output);
  AddFlag(command, "--gpu", flags.gpu, "NAME",
          "Its catalogue entry (default: by the file's first line)");
  AddCatalogues(command, flags.catalogues);
  return WithExamples(command, {"fftprof import p100.csv -o p100.fftprof"});
}

CLI::App& AddDoctor(CLI::App& app, DoctorFlags& flags) {
  CLI::App& command =
      *app.add_subcommand("doctor", "Check what works here, and how to fix the rest");
  AddFlag(command, "--device", flags.device, "N", kDeviceHelp);
  return WithExamples(command, {"fftprof doctor --device 1"});
}

CLI::App& AddExplain(CLI::App& app, std::vector<std::string>& words) {
  CLI::App& command = *app.add_subcommand("explain", "Explain a finding or a term of the reports");
  command.add_option("WORD", words, "A finding's code or a term. Without it, all are listed");
  return WithExamples(command, {"fftprof explain real_input", "fftprof explain headroom"});
}

CLI::App& AddCompletion(CLI::App& app, std::string& shell) {
  CLI::App& command =
      *app.add_subcommand("completion", "Print a script that completes fftprof's flags");
  AddChoice(command, "SHELL", shell, {"bash", "zsh", "fish"}, "Whose script to print")->required();
  return WithExamples(command, {"source <(fftprof completion bash)"});
}

std::vector<CommandUsage> UsageOf(const CLI::App& app) {
  std::vector<CommandUsage> commands;
  for (const CLI::App* command : app.get_subcommands({})) {
    CommandUsage& usage = commands.emplace_back(CommandUsage{
        .name = command->get_name(),
        .help = command->get_description(),
        .examples = absl::StrSplit(command->get_footer().substr(kExamplesLead.size()), "\n  ")});
    for (const CLI::Option* option : command->get_options()) {
      if (option == command->get_help_ptr()) continue;
      const std::string value = option->get_expected_max() == 0 ? "" : option->get_type_name();
      usage.flags.push_back(
          {absl::StrSplit(option->get_name(true, true), ','), value, option->get_description()});
    }
  }
  return commands;
}

bool WasGiven(const CLI::App& command, const char* group) {
  return !command
              .get_options([&](const CLI::Option* option) {
                return option->count() > 0 && option->get_group() == group;
              })
              .empty();
}

int ExitStatus(const absl::Status& status) {
  if (status.ok()) return 0;
  PrintError(Message(status));
  if (absl::IsCancelled(status)) RaiseCaughtSignal();
  return IsBadInput(status) ? 2 : 1;
}

int GateExitStatus(const absl::StatusOr<bool>& passed) {
  const int status = ExitStatus(passed.status());
  return absl::IsAborted(passed.status()) || !passed.value_or(true) ? 3 : status;
}

}  // namespace

int RunCommandLine(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == kRecordFlag)
    return ExitStatus(Record({argv + 2, argv + argc}));
  CLI::App app("Tells what bounds a GPU FFT, with evidence, and what to change.", "fftprof");
  app.set_version_flag("--version", std::string("fftprof ") + Version());
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(34);

  RunFlags run_flags;
  SweepFlags sweep_flags;
  TraceFlags trace_flags;
  AdviseFlags advise_flags;
  ReportFlags report_flags;
  CompareFlags compare_flags;
  PredictFlags predict_flags;
  ImportFlags import_flags;
  DoctorFlags doctor_flags;
  const CLI::App& run = AddRun(app, run_flags);
  const CLI::App& sweep = AddSweep(app, sweep_flags);
  const CLI::App& trace = AddTrace(app, trace_flags);
  const CLI::App& advise = AddAdvise(app, advise_flags);
  const CLI::App& report = AddReport(app, report_flags);
  const CLI::App& compare = AddCompare(app, compare_flags);
  const CLI::App& predict = AddPredict(app, predict_flags);
  const CLI::App& import = AddImport(app, import_flags);
  const CLI::App& doctor = AddDoctor(app, doctor_flags);
  std::vector<std::string> term;
  const CLI::App& explain = AddExplain(app, term);
  std::string shell;
  const CLI::App& completion = AddCompletion(app, shell);
  // For the build, which installs the manual, and for docs/reference/.
  const CLI::Option& flags = *app.add_flag("--flags")->group("");
  const CLI::Option& fields = *app.add_flag("--fields")->group("");
  const CLI::Option& manual = *app.add_flag("--manual")->group("");
  WithExamples(app, {"fftprof doctor", "fftprof run --size 1048576 --batch 64",
                     "fftprof trace -- python train.py", "fftprof sweep --help"});

  std::vector<std::string> words(argv + 1,
                                 argv + TakeCommand(trace, argc, argv, trace_flags.command));
  // `help run` is `run --help`.
  if (!words.empty() && (words[0] == "help" || words[0] == "version")) {
    words.push_back("--" + words[0]);
    words.erase(words.begin());
  }
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::string plain = absl::StrCat(error.what(), "; see fftprof ", words[0], " --help");
    return ExitStatus(BadInput(ExplainMisuse(words, UsageOf(app)).value_or(plain)));
  }
  if (const Flag& problem = run.parsed() ? run_flags.problem : advise_flags.subject;
      problem && SuggestTrace({*problem}))
    return ExitStatus(BadInput("'", *problem, "' is no problem; ", *SuggestTrace({*problem})));
  if (run.parsed()) return ExitStatus(Run(run_flags, {argv + 1, argv + argc}));
  if (sweep.parsed()) {
    sweep_flags.defines_work = WasGiven(sweep, "Transform") || WasGiven(sweep, "Measuring");
    return ExitStatus(Sweep(sweep_flags, {argv + 1, argv + argc}));
  }
  if (trace.parsed()) return ExitStatus(Trace(trace_flags, {argv + 1, argv + argc}));
  if (advise.parsed()) {
    advise_flags.names_transform = WasGiven(advise, "Transform");
    return ExitStatus(GiveAdvice(advise_flags, {argv + 1, argv + argc}));
  }
  if (report.parsed()) return ExitStatus(Report(report_flags));
  if (compare.parsed()) return GateExitStatus(CompareCaptures(compare_flags));
  if (predict.parsed()) return ExitStatus(PredictOnGpu(predict_flags));
  if (import.parsed()) return ExitStatus(Import(import_flags));
  if (doctor.parsed()) return ExitStatus(Doctor(doctor_flags));
  if (explain.parsed()) return ExitStatus(Explain(absl::StrJoin(term, " ")));
  if (flags) return ExitStatus(PrintResult(FlagsPage(UsageOf(app))));
  if (completion.parsed()) return ExitStatus(PrintResult(CompletionScript(shell, UsageOf(app))));
  if (manual) return ExitStatus(PrintResult(ManualPage(app.get_description(), UsageOf(app))));
  if (fields) return ExitStatus(PrintResult(FieldTable::Reference()));
  std::cerr << app.help();
  return 2;
}

}  // namespace fftprof
