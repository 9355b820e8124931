# From Clang's syntax tree of the public headers to the statements of a C program that prints what they promise.

def ours: (.name // "") | test("^plaza_"; "i");
def children($kind): .inner[]? | select(.kind == $kind);
def mentions($name): .type.qualType | test("\\b\($name)\\b");
def holds($name): .type.qualType | test("\\b\($name)\\b(?! \\*)");

# Whether a size follows the parameter that points to this struct, before any other pointer does.
def takes_size_of($name):
  [children("ParmVarDecl")
    | if mentions($name) then "struct"
      elif .type.qualType | contains("*") then "pointer"
      elif .name | test("(^|_)size$") then "size"
      else empty end]
  | join(" ") | contains("struct size");

[children("FunctionDecl") | select(ours)] as $functions
| [children("RecordDecl") | select(ours and .completeDefinition)] as $structs

# A struct may grow at its end if the library is always told the size that the caller knows.
| def may_grow:
    .name as $name
    | (any($functions[], ($structs[] | children("FieldDecl")); holds($name)) | not)
      and (first(children("FieldDecl")).name == "size"
        or ([$functions[] | select(mentions($name))]
          | length > 0 and all(takes_size_of($name))));

  ($functions[] | "puts(\"function \(.name): \(.type.qualType)\");"),
  (children("TypedefDecl") | select(ours) | "puts(\"type \(.name): \(.type.qualType)\");"),
  (children("EnumDecl") | children("EnumConstantDecl") | select(ours)
    | "printf(\"value \(.name): %lld\\n\", (long long)\(.name));"),
  ($structs[] | .name as $name
    | (select(may_grow | not) | "printf(\"size \($name): %zu\\n\", sizeof(\($name)));"),
      (children("FieldDecl") | select(.name | startswith("reserved") | not)
        | "printf(\"field \($name).\(.name): %zu \(.type.qualType)\\n\", offsetof(\($name), \(.name)));"))
