# From Clang's syntax tree of the public headers to the statements of a C program that prints what they promise.

def ours: (.name // "") | test("^plaza_"; "i");
def children($kind): .inner[]? | select(.kind == $kind);
def mentions($name): .type.qualType | test("\\b\($name)\\b");
def holds($name): .type.qualType | test("\\b\($name)\\b(?! \\*)");

[children("FunctionDecl") | select(ours)] as $functions
| [children("RecordDecl") | select(ours and .completeDefinition)] as $structs

# A struct may grow at its end if the library is always told the size that the caller knows.
| def may_grow:
    .name as $name
    | (any($functions[], ($structs[] | children("FieldDecl")); holds($name)) | not)
      and (first(children("FieldDecl")).name == "size"
        or ([$functions[] | select(mentions($name))]
          | length > 0 and all(any(children("ParmVarDecl"); .name == "size"))));

  ($functions[] | "puts(\"function \(.name): \(.type.qualType)\");"),
  (children("TypedefDecl") | select(ours) | "puts(\"type \(.name): \(.type.qualType)\");"),
  (children("EnumDecl") | children("EnumConstantDecl") | select(ours)
    | "printf(\"value \(.name): %lld\\n\", (long long)\(.name));"),
  ($structs[] | .name as $name
    | (select(may_grow | not) | "printf(\"size \($name): %zu\\n\", sizeof(\($name)));"),
      (children("FieldDecl") | select(.name | startswith("reserved") | not)
        | "printf(\"field \($name).\(.name): %zu \(.type.qualType)\\n\", offsetof(\($name), \(.name)));"))
