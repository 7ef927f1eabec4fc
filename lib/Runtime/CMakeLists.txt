find_package(Threads REQUIRED)

add_library(DagplanRuntime STATIC
  ArrayTasks.cpp
  Bindings.cpp
  Constants.cpp
  Cores.cpp
  CpuFeatures.cpp
  Crew.cpp
  Cuda/Builtins.cpp
  Cuda/Capture.cpp
  Cuda/CudaEngine.cpp
  Cuda/Dependencies.cpp
  Cuda/Devices.cpp
  Cuda/HostCopies.cpp
  Cuda/Lowering.cpp
  Cuda/Memory.cpp
  Cuda/Peaks.cpp
  Cuda/Program.cpp
  Cuda/Schedule.cpp
  DelayedTransport.cpp
  Ensemble.cpp
  GroupTask.cpp
  HostEngine.cpp
  HostMemory.cpp
  Job.cpp
  KernelTable.cpp
  Launcher.cpp
  LayoutConverter.cpp
  LocalTransport.cpp
  Mailbox.cpp
  MessageTasks.cpp
  Mpi.cpp
  Pages.cpp
  Peaks.cpp
  RankExecutor.cpp
  RankMemory.cpp
  SharedLibrary.cpp
  StartUp.cpp
  Team.cpp
  ThreadPool.cpp
  UpdateGeometry.cpp)
target_link_libraries(DagplanRuntime
  PUBLIC DagplanPlanFormat
  PRIVATE DagplanCuda DagplanPlacedMemory Threads::Threads ${CMAKE_DL_LIBS})
