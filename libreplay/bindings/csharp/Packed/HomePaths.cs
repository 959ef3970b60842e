using System;
using System.Text;
using static Replay.Homes;

namespace Replay
{
    /// <summary>
    /// Writes where a reference leads, as a JSON Pointer such as "#/teams/2". Where ids tell a list's objects apart,
    /// the path ends at the list, so that it stays the same while other objects come and go.
    /// </summary>
    internal sealed unsafe class HomePaths
    {
        private readonly PackedWriter writer;
        private readonly Homes homes;
        private readonly JsonWriter paths = new JsonWriter();
        private bool isRootWrapped;

        public HomePaths(PackedWriter writer, Homes homes)
        {
            this.writer = writer;
            this.homes = homes;
        }

        public void Restart(bool isWrapped)
        {
            paths.Length = 0;
            isRootWrapped = isWrapped;
        }

        public void Pack(int home)
        {
            ref Step step = ref homes.Steps[home];
            bool goesById = step.Kind == StepKind.Index && AreIdsUnique(step.Parent);
            ref Step last = ref WithPath(goesById ? step.Parent : home);
            writer.Int32(last.PathLength);
            writer.Append(paths.Bytes, last.PathStart, last.PathLength);
        }

        private ref Step WithPath(int index)
        {
            ref Step step = ref homes.Steps[index];
            if (step.PathLength > 0) return ref step;
            if (index <= MoreStep)
            {
                step.PathStart = paths.Length;
                paths.Byte('#');
                if (index == RootStep && isRootWrapped) AddName(References.ValueMember);
            }
            else
            {
                ref Step parent = ref WithPath(step.Parent);
                step.PathStart = paths.Length;
                paths.Append(paths.Bytes, parent.PathStart, parent.PathLength);
            }
            if (step.Kind == StepKind.Key) AddKey(step.Index, (Shape)step.Label);
            else if (step.Label != null) AddName((string)step.Label);
            else if (step.Kind == StepKind.Index)
            {
                paths.Byte('/');
                paths.Integer(step.Index);
            }
            step.PathLength = paths.Length - step.PathStart;
            return ref step;
        }

        private void AddName(string name)
        {
            paths.Byte('/');
            paths.Reserve(3 * name.Length);
            paths.Length += Encoding.UTF8.GetBytes(name, 0, name.Length, paths.Bytes, paths.Length);
        }

        private void AddKey(int start, Shape shape)
        {
            ByteBuffer name = writer.Printer.NameAt(homes.Keys.Bytes, start, shape);
            paths.Byte('/');
            for (int i = 0; i < name.Length; ++i)
            {
                byte next = name.Bytes[i];
                if (next == '~' || next == '/') paths.Ascii(next == '~' ? "~0" : "~1");
                else paths.Byte(next);
            }
        }

        private bool AreIdsUnique(int list)
        {
            ref Step step = ref homes.Steps[list];
            if (step.AreIdsChecked) return step.AreIdsUnique;
            int first = writer.Sorter.Count, start = writer.Length;
            step.AreIdsChecked = true;
            step.AreIdsUnique =
                step.Objects == step.Elements && AddIds(list) && writer.Sorter.Sort(first, writer.Bytes);
            writer.Sorter.Count = first;
            writer.Length = start;
            return step.AreIdsUnique;
        }

        /// <summary>Gives the sorter the ids of the objects that a list holds in full, if all have one type.</summary>
        private bool AddIds(int list)
        {
            Codec ids = null;
            for (int index = Math.Max(list, MoreStep) + 1, left = homes.Steps[list].Objects; left > 0; ++index)
            {
                if (homes.Steps[index].Parent != list) continue;
                --left;
                if (!homes.IsWhole(index)) continue;
                ref Node node = ref homes.Nodes[homes.Steps[index].Target];
                Field id = node.Codec.Id;
                if (id == null || id.Codec != (ids = ids ?? id.Codec)) return false;
                fixed (byte* place = &FieldMemory.Of(node.Value).First)
                {
                    ids.AddToOrder(writer, place + id.Offset, index);
                }
            }
            return true;
        }
    }
}
