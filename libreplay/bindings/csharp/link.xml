<!-- For Unity: put this anywhere in Assets. The binding reads a state by reflection, so a field that
     no code names must not be stripped. Name each assembly that holds the state's types. -->
<linker>
  <assembly fullname="Replay" preserve="all" />
  <assembly fullname="Assembly-CSharp" preserve="all" ignoreIfMissing="1" />
</linker>
