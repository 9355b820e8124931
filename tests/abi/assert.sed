# From promises.txt to C that compiles only where the layouts and values are the same, for compilers whose output cannot run.
1i #include <stddef.h>
s/^size ([^:]+): (.+)/_Static_assert(sizeof(\1) == \2, "\1");/p
s/^field ([^.]+)\.([^:]+): ([0-9]+) .*/_Static_assert(offsetof(\1, \2) == \3, "\1.\2");/p
s/^value ([^:]+): (.+)/_Static_assert(\1 == \2, "\1");/p
d
